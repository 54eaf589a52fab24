"""How a report's plays of a video are read, and how they meet the stored ones."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.counts.count import OUT_OF, Count
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.reconcile import reconcile
from adsee_engine.counts.sides import Identities
from adsee_engine.tables import ChoiceNeededError, read_table
from adsee_engine.workflows.backup import back_up, restore_backup
from adsee_engine.workflows.importing import import_ads, undo_import
from adsee_engine.workflows.importing.ad_table import read_ads
from db.workspace import Workspace
from tests.samples import rows, write

PLAIN = "Ad ID,Day,Impressions,Clicks"
META = f"{PLAIN},3-second video plays,ThruPlays\n"


@pytest.fixture
def load(workspace, tmp_path):
    def load_text(text, **options):
        return import_ads(workspace, [write(tmp_path / "report.csv", text)], ReadOptions(**options))

    return load_text


@pytest.fixture
def read(tmp_path):
    def counts(text):
        return read_ads(read_table(write(tmp_path / "r.csv", text)), ReadOptions()).load.counts

    return counts


def stored(workspace, views):
    return rows(workspace, f"SELECT sum({views}), sum({OUT_OF[views]}) FROM delivery")[0]


def quartiles(name, *shares):
    return {name.format(share): f"video_{share}" for share in (25, 50, 75, 100, *shares)}


@pytest.mark.parametrize(
    "names",
    [
        {"3-second video plays": "video_3s", "ThruPlays": "video_15s", "Cost per ThruPlay": None}
        | quartiles("Video plays at {}%", 95),
        {"Video views": "video_plays", "2-second video views": "video_2s"}
        | {"6-second video views": "video_6s", "6-second focused views": None}
        | quartiles("Video views at {}%"),
        {"video_watched_2s": "video_2s", "video_watched_6s": "video_6s"}
        | quartiles("video_views_p{}"),
        {"video_thruplay_watched_actions": "video_15s"}
        | quartiles("video_p{}_watched_actions", 95),
    ],
)
def test_each_platforms_columns_are_read_and_none_as_clicks_or_impressions(read, names):
    plays = dict(zip(names, range(900, 0, -100), strict=False))
    [count] = read(
        f"Ad ID,{','.join(names)},Impressions,Clicks\n1,{','.join(map(str, plays.values()))},5000,7"
    )
    assert (count.impressions, count.clicks) == (5000, 7)
    wanted = {figure: plays[name] for name, figure in names.items() if figure}
    assert {figure: getattr(count, figure) for figure in wanted} == wanted
    given = {views for views, out_of in OUT_OF.items() if getattr(count, out_of) == 5000}
    assert given == wanted.keys() - {"video_plays"}


@pytest.mark.parametrize("cell", ["45.5%", '"45,50 %"', "0.455", "45.5", "910"])
def test_googles_share_is_stored_as_plays_however_it_is_written(read, cell):
    video, banner = read(f"Ad ID,Impr.,Clicks,Video played to 25%\n1,2000,5,{cell}\n2,900,3, --\n")
    assert (video.video_25, video.video_25_impressions) == (910, 2000)
    assert (banner.video_25, banner.video_25_impressions) == (0, 0)


@pytest.mark.parametrize(
    ("cells", "plays"),
    [(("40%", "5%"), [400, 50]), (("40%", "5"), [400, 5]), (("412%", "5%"), [412, 5])],
)
def test_a_percent_sign_among_plays_marks_a_share_unless_some_are_too_large(read, cells, plays):
    lines = (f"{ad},1000,5,{cell}\n" for ad, cell in enumerate(cells))
    counts = read("Ad ID,Impressions,Clicks,Video plays at 25%\n" + "".join(lines))
    assert [count.video_25 for count in counts] == plays


@pytest.mark.parametrize("header", ["Clicks,ThruPlays", "3-second video plays,ThruPlays"])
def test_plays_with_no_impressions_are_a_question(read, header):
    with pytest.raises(ChoiceNeededError):
        read(f"Ad ID,{header}\n1,40,30\n")


def test_only_rows_that_report_plays_count_towards_their_impressions(workspace, load):
    days = ["1000,9,300,", "5000,9,,", "4,0,,", "700,1,0,0", "2000,9,n/a,50", "3000,9,-5,60"]
    load(META + "".join(f"1,2026-05-0{day},{row}\n" for day, row in enumerate(days, start=1)))
    assert stored(workspace, "video_3s") == (300, 1704)
    assert stored(workspace, "video_15s") == (110, 6704)


def test_a_share_on_each_click_type_counts_once(read):
    header = "Ad ID,Click type,Impr.,Clicks,Video played to 25%\n"
    counts = read(header + "1,Headline,1000,5,40%\n1,Website,1000,2,40%\n")
    assert sum(c.video_25 for c in counts) == 400
    assert sum(c.video_25_impressions for c in counts) == 1000


def test_plays_are_restated_kept_in_a_backup_and_taken_back(workspace, load, tmp_path):
    load(META + "1,2026-05-01,1000,9,300,90\n")
    load(META + "1,2026-05-01,1500,9,420,100\n1,2026-05-02,500,2,80,10\n")
    assert stored(workspace, "video_3s") == (500, 2000)
    back_up(workspace, tmp_path / "backup.zip")
    restore_backup(tmp_path / "backup.zip", tmp_path / "restored")
    assert stored(Workspace(tmp_path / "restored"), "video_15s") == (110, 2000)
    undo_import(workspace)
    assert stored(workspace, "video_3s") == (300, 1000)


def test_plays_that_would_fall_far_are_a_question(workspace, load):
    load(META + "1,2026-05-01,1000,9,300,90\n")
    with pytest.raises(ChoiceNeededError, match="video views would fall"):
        load(META + "1,2026-05-01,1000,9,100,30\n")
    assert stored(workspace, "video_3s") == (300, 1000)


def test_a_months_plays_join_its_stored_days_and_stay_with_their_impressions(workspace, load):
    load(f"{PLAIN}\n1,2026-05-01,600,4\n1,2026-05-02,400,5\n")
    whole = "Ad ID,Reporting starts,Reporting ends,Impressions,Clicks,3-second video plays\n"
    report = load(whole + "1,2026-05-01,2026-05-02,1000,9,300\n")
    assert "It changes other figures" in report.summary()
    load(META + "2,2026-05-01,600,4,100,\n2,2026-05-02,400,5,100,\n")
    load(whole + "2,2026-05-01,2026-05-02,1000,9,210\n")
    query = "SELECT ad_id, video_3s, video_3s_impressions FROM delivery WHERE video_3s IS NOT NULL"
    assert sorted(rows(workspace, query)) == [("1", 300, 1000), ("2", 210, 1000)]


def test_an_export_that_an_earlier_version_stored_is_still_known():
    day = date(2026, 5, 1)
    count = Count(ad_id="1", first_day=day, last_day=day, impressions=1000, clicks=9, video_3s=3)
    assert Load([count], "report.csv").fingerprint.startswith("5ae98bf49c5e25d9")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2), st.integers(0, 1)), max_size=4))
def test_no_later_report_erases_or_dilutes_a_rate(reports):
    """Each has some of the columns, a breakdown or none, and as many impressions or more."""
    shares, day = {"video_3s": 0.3, "video_15s": 0.1}, date(2026, 5, 1)
    standing, total = [], 1000
    for columns, parts, grows in [(2, 1, 0), *reports]:
        total += 100 * grows
        figures = {"impressions": total // parts, "clicks": 8 // parts}
        for views in list(shares)[:columns]:
            figures |= {views: shares[views] * total / parts, OUT_OF[views]: total / parts}
        count = Count(ad_id="1", first_day=day, last_day=day, **figures)
        split = [count._replace(breakdown_by="placement", breakdown=p) for p in ("Feed", "Reels")]
        new = Load(split if parts == 2 else [count], "report.csv")
        change = reconcile(standing, new, ReadOptions(overlap="replace"), Identities())
        standing = change.applied_to(standing)
        for views, share in shares.items():
            had, out_of = (
                sum(getattr(count, name) or 0 for count in standing)
                for name in (views, OUT_OF[views])
            )
            assert had / out_of == pytest.approx(share)
