import numpy as np
import pandas as pd
import pytest

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.prediction.placement import reading
from adsee_engine.prediction.placement.columns import ID_LIKE, OUTCOME, UNKNOWN
from adsee_engine.prediction.placement.library import KnownAd, with_library
from adsee_engine.prediction.placement.log import load_log, log_bytes
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.tables import ChoiceNeededError
from tests.samples import write

RANDOM = np.random.default_rng(0)
EVENTS = pd.DataFrame(
    {
        "date": RANDOM.choice(["2026-03-14", "2026-03-15"], 600),
        "ad_id": RANDOM.choice(["23849025487530761", "23849025487530762", "Total"], 600),
        "site": RANDOM.choice(["news", "夏, sport", ""], 600),
        "gender": RANDOM.choice(["f", "m"], 600),
        "clicked": RANDOM.binomial(1, 0.1, 600),
    }
)
LABELS = ["date", "ad_id", "site", "gender"]
COUNTS = EVENTS.groupby(LABELS, as_index=False).clicked.agg(impressions="size", clicks="sum")
FORMS = {
    "events": lambda path: EVENTS.to_csv(path, index=False),
    "counts": lambda path: COUNTS.to_csv(path, index=False),
    "parquet": lambda path: EVENTS.assign(
        clicked=EVENTS.clicked > 0, date=pd.to_datetime(EVENTS.date) + pd.Timedelta("5h")
    ).to_parquet(path),
    "workbook": lambda path: COUNTS.to_excel(path, index=False, engine="openpyxl"),
    "gzip": lambda path: COUNTS[::-1].to_csv(path, index=False, sep=";", compression="gzip"),
    "yes or no": lambda path: EVENTS.assign(clicked=EVENTS.clicked.map({0: "No", 1: "Yes"})).to_csv(
        path, index=False, sep="\t", encoding="utf-16"
    ),
    "mixed case": lambda path: EVENTS.assign(
        site=EVENTS.site.where(EVENTS.index % 9 > 0, EVENTS.site.str.upper())
    ).to_csv(path, index=False),
    "event rows": lambda path: (
        pd.concat(
            [EVENTS.assign(event="impression"), EVENTS[EVENTS.clicked > 0].assign(event="click")]
        )
        .drop(columns="clicked")
        .to_csv(path, index=False)
    ),
    "with a total": lambda path: write(
        path, f"Report\n\n{COUNTS.to_csv(index=False)}Total,,,,600,{COUNTS.clicks.sum()}\n"
    ),
}


def read(tmp_path, *tables, **options):
    paths = [write(tmp_path / f"{n}.csv", t.to_csv(index=False)) for n, t in enumerate(tables)]
    return read_click_log(paths, ReadOptions(**options))


def cells(log, name):
    return [log.fields[name].values[code] for code in log.fields[name].codes]


def as_rows(log):
    days = [str(pd.Timestamp.fromordinal(day).date()) for day in log.day.tolist()]
    labels = (cells(log, name) for name in ("ad", "site", "gender"))
    return sorted(zip(days, *labels, log.impressions, log.clicks, strict=True))


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_same_counts(tmp_path, monkeypatch, form, long):
    if long:
        monkeypatch.setattr(reading, "HEAD_ROWS", 25)
        monkeypatch.setattr(reading, "WHOLE_BYTES", 0)
    FORMS[form](path := tmp_path / "log.xlsx")
    log = read_click_log([path], ReadOptions()).log
    stored = load_log(write(tmp_path / "stored", log_bytes(log)))
    assert as_rows(log) == as_rows(stored) == sorted(COUNTS.itertuples(index=False, name=None))


def test_columns_are_grouped_by_name_and_the_user_has_the_last_word(tmp_path):
    groups = {
        "publisher": ["Publisher ID", "publisher_network_id", "sectionId", "url", "banner_pos"],
        "user": ["Age range", "device_type", "Country/Territory"],
        "ad": ["advertiser_network_id", "Ad Set Name"],
        "ad_type": ["ad size", "offer_type_id", "pop type"],
    }
    left_out = {
        OUTCOME: ["CTR", "conversions", "click_time", "Landing page", "Cost (USD)"],
        ID_LIKE: ["id", "user_id", "userId", "device_ip", "Request ID"],
        UNKNOWN: ["weather"],
    }
    table = EVENTS.drop(columns=["site", "gender"])
    table = table.assign(**{n: "x" for names in (groups | left_out).values() for n in names})
    columns = read(tmp_path, table).columns
    assert columns.groups == {name: group for group in groups for name in groups[group]}
    assert columns.left_out == {name: reason for reason in left_out for name in left_out[reason]}
    chosen = read(tmp_path, table, groups={"Weather": "user", "URL": ""}).log.fields
    assert chosen["weather"].group == "user" and "url" not in chosen


def test_a_column_with_an_innocent_name_is_judged_by_its_cells(tmp_path):
    table = EVENTS.assign(
        page=np.where(EVENTS.clicked, RANDOM.integers(99, size=600).astype(str), ""),
        state=np.where(EVENTS.clicked, "left", "stayed"),
        slot=np.arange(600),
    )
    found = read(tmp_path, table)
    assert found.columns.left_out == {"page": OUTCOME, "state": OUTCOME, "slot": ID_LIKE}
    assert (list(found.log.fields), len(found.log)) == (["ad", "site", "gender"], len(COUNTS))
    insisted = read(tmp_path, table, groups={"state": "user"})
    assert "state" in insisted.log.fields and "gives away" in insisted.notes[-1]


def test_the_same_counts_twice_count_once_and_overlaps_are_asked_about(tmp_path):
    first, second = (COUNTS[COUNTS.date == day] for day in sorted(set(COUNTS.date)))
    whole = log_bytes(read(tmp_path, COUNTS).log)
    assert log_bytes(read(tmp_path, first, second, first[::-1]).log) == whole
    stale = first.assign(impressions=first.impressions + 1)
    with pytest.raises(ChoiceNeededError, match="--overlap"):
        read(tmp_path, stale, COUNTS)
    assert log_bytes(read(tmp_path, stale, COUNTS, overlap="replace").log) == whole
    assert log_bytes(read(tmp_path, EVENTS[:250], EVENTS[250:], overlap="add").log) == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ad_id,impressions,clicks\na,5,9\n", "line 2 has more clicks"),
        ("ad_id,impressions,clicks\na,5,1\nb,many,1\n", 'line 3, column "impressions"'),
        ("ad_id,shown,clicks\na,500,9\n", "--impressions"),
        ("ad_id,site,hit\na,x,1\n", "--clicks"),
        ("banner,site,clicked\na,x,1\n", "--ad"),
        ("ad_id,clicked\n2.3849E+16,1\n", "rounded"),
        ("ad_id,date,clicked\na,03/04/2026,1\n", "--date-order"),
        ("ad_id,impressions,clicks\na,0,0\n", "no row with an ad and impressions"),
    ],
)
def test_a_log_that_cannot_be_used_says_why(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_click_log([write(tmp_path / "log.csv", text)], ReadOptions())


def test_the_library_fills_in_only_what_the_log_leaves_out(tmp_path):
    table = pd.DataFrame({"ad": ["1", "Spring", "Twin", "other"], "campaign": ["mine", "", "", ""]})
    library = [
        KnownAd("1", "red", "Acme", "stored"),
        KnownAd("2", "red", "Bolt", "stored", other_names=("Spring",)),
        KnownAd("3", "blue", "Acme", other_names=("Twin",)),
        KnownAd("4", "green", "Acme", other_names=("Twin",)),
    ]
    log = with_library(read(tmp_path, table.assign(clicked=0)).log, library)
    names = ("ad", "picture", "creative", "advertiser", "campaign")
    assert list(zip(*(cells(log, name) for name in names), strict=True)) == [
        ("1", "red", "red", "Acme", "mine"),
        ("2", "red", "red", "Bolt", "stored"),
        ("Twin", "", "Twin", "Acme", ""),
        ("other", "", "other", "", ""),
    ]


def test_a_real_log_of_single_impressions(shared):
    found = read_click_log([shared / "data/ab-logs/obd_men_bts.csv"], ReadOptions())
    assert (found.log.impressions.sum(), found.log.clicks.sum()) == (10_000, 69)
    assert found.log.fields["ad"].count == 34
    assert found.columns.groups["position"] == "publisher"
    assert "propensity_score" in found.columns.left_out


@pytest.mark.parametrize("label", [{"date": "Total"}, {"date": ""}, {"site": "Total"}])
def test_subtotals_are_left_out_of_a_long_packed_report(tmp_path, label):
    days = pd.date_range("2026-01-01", periods=60).strftime("%Y-%m-%d")
    counts = pd.DataFrame(
        [(day, f"ad-{ad}", "news", 100, 2) for day in days for ad in range(100)],
        columns=["date", "ad_id", "site", "impressions", "clicks"],
    )
    pd.concat([counts, counts.assign(**label)]).to_csv(path := tmp_path / "log.gz", index=False)
    assert read_click_log([path], ReadOptions()).log.impressions.sum() == 600_000
