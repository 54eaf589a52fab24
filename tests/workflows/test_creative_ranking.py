import json

import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import main
from adsee_engine.errors import InputError
from adsee_engine.workflows.importing import creative_ranking
from adsee_engine.workflows.importing.creative_ranking import import_creative_ranking
from tests.samples import picture, rows, saved, write

TRAIN = """\
12345678901234567891	a.png	1	60	0
12345678901234567891	b.png	1	1000	31
12345678901234567891	a.png	2	40	1
kettle	few.png	1	99	5
kettle	many.png	1	600	5
kettle	many.png	2	401	5
kettle	unloved.png	1	500	0
"""
TEST = "lamp\ta.png\t1\t300\t9\nlamp\tabsent.png\t1\t300\t9\n"
KEPT = [
    ("12345678901234567891 / a.png", "12345678901234567891", 100, 1),
    ("12345678901234567891 / b.png", "12345678901234567891", 1000, 31),
    ("lamp / a.png", "lamp", 300, 9),
]
STORED = (
    "SELECT ad_id, category, impressions, clicks FROM ads JOIN delivery USING (ad_id) ORDER BY 1"
)


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a", "b", "few", "many", "unloved"]):
        write(tmp_path / "data set" / "images" / f"{name}.png", saved(picture(seed)))
    write(tmp_path / "data set/list/train_data_list.txt", TRAIN)
    write(tmp_path / "data set/list/test_data_list.txt", TEST)
    return tmp_path / "data set"


@pytest.mark.parametrize("lines_at_once", [2, 100])
def test_days_are_summed_and_then_the_papers_filters_apply(
    workspace, folder, lines_at_once, monkeypatch
):
    monkeypatch.setattr(creative_ranking, "_LINES_AT_ONCE", lines_at_once)
    report = import_creative_ranking(workspace, folder)
    assert rows(workspace, STORED) == KEPT
    assert (report.lines, report.pairs, report.left_out, report.unpaired) == (9, 7, [], [])
    assert report.dropped == dict.fromkeys(creative_ranking.FILTERS, 1)
    assert rows(workspace, "SELECT count(*) FROM creatives") == [(2,)]
    assert import_creative_ranking(workspace, folder).unchanged == 3


def test_a_list_saved_again_by_a_spreadsheet_gives_the_same_ads(workspace, folder):
    text = "product;image;day;shows;clicks\n\n" + TRAIN.replace("\t", ";").replace("1000", "1.000")
    write(folder / "list/train_data_list.txt", text.replace("\n", ";\r\n").encode("utf-16"))
    report = import_creative_ranking(workspace, folder)
    assert rows(workspace, STORED) == KEPT
    assert len(report.left_out) == 1


def test_bad_lines_are_named_and_the_rest_go_in(workspace, folder):
    write(
        folder / "list/val_data_list.txt",
        "x\ta.png\t1\t200\nx\ta.png\t1\tlots\t2\nx\ta.png\t1\t\t2",
    )
    left_out = import_creative_ranking(workspace, folder).left_out
    assert [f"val_data_list.txt, line {n}" in left_out[n - 1] for n in (1, 2, 3)] == [True] * 3
    assert rows(workspace, STORED) == KEPT


def test_an_image_outside_the_images_folder_is_not_read(workspace, folder):
    outside = write(folder.parent / "private.png", saved(picture(9)))
    lines = [f"x\t{name}\t1\t200\t2\n" for name in ("../../private.png", outside)]
    write(folder / "list/val_data_list.txt", "".join(lines))
    assert import_creative_ranking(workspace, folder).dropped["no_image"] == 3


def test_a_damaged_image_is_named_and_not_swapped_for_one_with_a_like_name(workspace, folder):
    write(folder / "images/a.jpg", b"not a picture")
    write(folder / "list/val_data_list.txt", "x\ta.jpg\t1\t200\t2\n")
    assert "a.jpg" in import_creative_ranking(workspace, folder).left_out[0]
    assert rows(workspace, "SELECT creative_hash FROM ads WHERE category = 'x'") == [(None,)]


def test_a_folder_with_nothing_to_keep_says_why(workspace, folder):
    with pytest.raises(InputError, match="has no list such as"):
        import_creative_ranking(workspace, folder / "images")
    with pytest.raises(InputError, match="4 with no image file"):
        import_creative_ranking(workspace, folder / "list")


@pytest.mark.parametrize(("limit", "message"), [("PAIRS", "over 0 pairs"), ("BAD_LINES", "line 1")])
def test_lists_past_a_limit_are_refused(workspace, folder, monkeypatch, limit, message):
    monkeypatch.setattr(creative_ranking, f"MOST_{limit}", 0)
    write(folder / "list/val_data_list.txt", "some other\tkind of list\n")
    with pytest.raises(InputError, match=message):
        import_creative_ranking(workspace, folder)


def test_the_command_reports_each_filter(tmp_path, folder):
    command = ["import", "--creative-ranking", str(folder), "--workspace", str(tmp_path / "new")]
    assert "1 with under 100 impressions" in CliRunner().invoke(main, command).stdout
    report = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert (report["unchanged"], report["dropped"]["no_clicks"]) == (3, 1)
    assert CliRunner().invoke(main, [*command, str(folder)]).exit_code == 2
