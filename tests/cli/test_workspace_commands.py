"""The commands that need no model: import, sql, review, export and jobs."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import COMMANDS, main
from tests.samples import add_ad, add_edit, picture, rows, saved, write


@pytest.fixture
def adsee(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ADSEE_WORKSPACE", str(workspace.folder))
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from adsee_engine.cli.main import main; main(['-h'], standalone_mode=False);"
        "sys.exit(any(name in sys.modules for name in ('torch', 'duckdb', 'numpy', 'streamlit')))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0
    assert all(name in result.stdout for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_loads_and_explains_itself(adsee, name):
    result = adsee(name, "--help")
    assert (result.exit_code, result.stdout.split()[2]) == (0, name)


def test_import_then_query_keeps_every_digit_of_an_id(adsee, tmp_path):
    write(tmp_path / "a.png", saved(picture()))
    write(tmp_path / "ads.csv", "ad_id,image,impressions,clicks\n12345678901234567891,a.png,90,9\n")
    assert json.loads(adsee("import", "ads.csv", "--simulated", "--json").stdout)["added"] == 1
    query = "SELECT ad_id, simulated, clicks / impressions AS rate FROM ads NATURAL JOIN delivery"
    assert json.loads(adsee("--json", "sql", query).stdout) == {
        "columns": ["ad_id", "simulated", "rate"],
        "rows": [["12345678901234567891", True, 0.1]],
    }
    assert "12345678901234567891" in adsee("sql", query).stdout


def test_a_new_workspace_needs_no_note_on_licences(adsee, tmp_path):
    write(tmp_path / "a.csv", "ad_id,title\na,Sale\n")
    first = adsee("import", "a.csv", "--workspace", "new", "--json")
    assert (json.loads(first.stdout)["added"], first.stderr) == (1, "")
    assert json.loads(adsee("settings", "--workspace", "new", "--json").stdout)["editor"] == "mesh"


def test_an_ambiguous_column_is_one_message_that_names_the_option(adsee, tmp_path):
    write(tmp_path / "meta.csv", "Ad name,Impressions,Link clicks,Clicks (all)\nA,100,1,5\n")
    result = adsee("import", "meta.csv", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--clicks" in result.stderr and len(result.stderr.splitlines()) == 1
    assert (
        "Added 100 impressions and 1 click."
        in adsee("import", "meta.csv", "--clicks", "Link clicks").stdout
    )


def test_pairing_from_the_command_line(adsee, workspace, tmp_path):
    write(tmp_path / "meta.csv", "Ad ID,Image name\n1,hero\n")
    write(tmp_path / "IMG_7.png", saved(picture()))
    assert "hero" in adsee("import", "meta.csv").stdout.partition("No picture yet")[2]
    assert adsee("import", "--pair", "hero", "IMG_7.png").exit_code == 0
    assert rows(workspace, "SELECT count(creative_hash) FROM ads") == [(1,)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM ads",
        "SELECT 1; DELETE FROM ads",
        "EXPLAIN ANALYZE DELETE FROM ads",
        "COPY ads TO 'out.csv'",
        "SELECT * FROM read_text('secret.txt')",
        "SELEC",
    ],
)
def test_sql_only_reads_and_only_the_workspace(adsee, workspace, tmp_path, query):
    add_ad(workspace, "a")
    write(tmp_path / "secret.txt", "secret")
    result = adsee("sql", query)
    assert (result.exit_code, result.stdout) == (1, "")
    assert rows(workspace, "SELECT ad_id FROM ads") == [("a",)]
    assert not (tmp_path / "out.csv").exists()


def test_review_then_export_and_nothing_is_overwritten(adsee, workspace, tmp_path):
    for ad_id in "ab":
        add_ad(workspace, ad_id)
    first, second = (str(add_edit(workspace, ad_id)) for ad_id in "ab")
    assert adsee("export").exit_code == 1
    assert adsee("review", "--approve", first, "--rights-held", "--reject", second).exit_code == 1
    assert len(json.loads(adsee("review", "--json").stdout)["pending"]) == 2
    result = adsee("review", "--approve", first, "--rights-held", "--audit", "trail.csv")
    assert "1 waiting for review, 1 approved" in result.stdout
    assert '"approved"' in (tmp_path / "trail.csv").read_text(encoding="utf-8")
    exported = json.loads(
        adsee("export", "-o", "out", "--platform", "google-display", "--json").stdout
    )
    assert [(file["ad_id"], file["arm"]) for file in exported["files"]] == [
        ("a", "original"),
        ("a", "edited"),
    ]
    assert all((tmp_path / "out" / file["file"]).exists() for file in exported["files"])
    assert "already exists" in adsee("export", "-o", "out").stderr
    assert "exported already" in adsee("export", "--new").stderr


def test_dashboard_refuses_the_network_without_sign_in(adsee):
    result = adsee("dashboard", "--host", "0.0.0.0")
    assert result.exit_code == 1
    assert "--sign-in" in result.stderr
