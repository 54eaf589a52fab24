import doctest
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import adsee
from tests.samples import add_ad, add_edit, picture, saved, write

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "python.md"


def test_the_manuals_examples_run(trained_workspace, tmp_path, monkeypatch):
    """They start from these ads' stored features, which would take a minute to read again."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained_workspace.folder, "spring")
    made = adsee.Workspace("spring")
    for ad in made.table("ads").itertuples():
        write(tmp_path / "ads" / ad.asset, trained_workspace.files.read(ad.creative_hash))
    made.sql(
        """SELECT ad_id, asset AS image, title, category, date, impressions, clicks
        FROM ads JOIN delivery USING (ad_id)"""
    ).to_csv("ads/ads.csv", index=False)
    result = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert result.attempted > 20
    assert not result.failed


def test_importing_it_loads_nothing_and_a_workspace_loads_no_network():
    script = """
import sys, adsee
assert not {"numpy", "pandas", "duckdb"} & sys.modules.keys()
adsee.Workspace, adsee.edit, adsee.lift
assert not {"torch", "dlib", "streamlit"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_dataframe_is_imported_with_its_folder_and_keeps_every_digit(tmp_path):
    write(tmp_path / "pictures" / "a.png", saved(picture()))
    ads = pd.DataFrame(
        {
            "ad_id": [1234567890123456789, 2],
            "image": ["a.png", None],
            "title": ["Sale", 50],
            "date": date(2026, 3, 4),
            "impressions": [900, 5],
            "clicks": [9, 6],
        }
    ).set_index("ad_id")
    workspace = adsee.Workspace(tmp_path / "workspace")
    with pytest.warns(UserWarning, match="clicks"):
        workspace.import_ads(ads, tmp_path / "pictures")
    query = (
        "SELECT ad_id, date, clicks FROM ads JOIN delivery USING (ad_id) WHERE creative_hash > ''"
    )
    assert workspace.sql(query).values.tolist() == [["1234567890123456789", date(2026, 3, 4), 9]]


def test_a_rejected_edit_leaves_the_queue_under_the_reviewers_name(workspace):
    add_ad(workspace, "a")
    add_edit(workspace, "a")
    opened = adsee.Workspace(workspace.folder, reviewer="Analyst")
    [edit] = opened.pending().itertuples()
    assert edit.original.read_bytes() != edit.image.read_bytes()
    opened.reject(edit.edit_id, "Too slight")
    assert opened.pending().empty
    assert opened.table("reviews").reviewer.tolist() == ["Analyst"]


def test_a_log_given_twice_counts_once_and_a_bad_plan_stores_nothing(workspace):
    log = pd.DataFrame({"arm": ["control", "new"], "impressions": 1000, "clicks": [20, 30]})
    opened = adsee.Workspace(workspace.folder)
    with pytest.raises(adsee.AdseeError, match="fraction"):
        opened.experiment("test", log, smallest_lift=-1)
    assert opened.table("experiments").empty
    results = [opened.experiment("test", *logs) for logs in ([log], [log], [])]
    assert all(result.equals(results[0]) for result in results)
    assert results[0].pooled_lift.tolist() == [pytest.approx(0.5)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.import_ads("nowhere.csv"), "does not exist"),
        (lambda w: w.table('ads"; --'), "no table"),
        (lambda w: w.settings("cheap"), "no preset"),
        (lambda w: w.train(), "at least 30"),
        (lambda w: w.approve(1, rights_held=False), "rights"),
        (lambda w: w.export(w.folder / "adsee.duckdb"), "already exists"),
        (lambda w: w.experiment("typo"), "no experiment"),
        (lambda w: adsee.lift(), "at least one"),
    ],
)
def test_a_mistake_raises_the_one_error_family(workspace, call, message):
    with pytest.raises(adsee.AdseeError, match=message):
        call(adsee.Workspace(workspace.folder))
