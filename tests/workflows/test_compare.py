import json

import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import main
from adsee_engine.jobs import queue
from adsee_engine.papers.contenders import CONTENDERS
from adsee_engine.prediction.creative import networks
from adsee_engine.workflows import compare
from db.queries.jobs import get_job
from tests.samples import rows
from tests.workflows.comparable import add_faceless_ads


@pytest.fixture
def ads(workspace, monkeypatch):
    monkeypatch.setattr(networks, "_MAX_STEPS", 2)  # these tests are of the job, not of learning
    add_faceless_ads(workspace)
    return workspace


@pytest.fixture
def few(monkeypatch):
    keys = ("category_mean", "pnn", "wdl", "face_latents")
    monkeypatch.setattr(compare, "CONTENDERS", {key: CONTENDERS[key] for key in keys})


def adsee(workspace, *arguments):
    return CliRunner().invoke(main, ["compare", "--workspace", str(workspace.folder), *arguments])


def read(workspace, job_id):
    with workspace.read() as connection:
        return compare.read_comparison(connection, job_id)


def stopped_after_two(workspace):
    job_id = compare.start_comparison(workspace, seeds=1)
    queue.run_job(
        workspace,
        workspace.query(get_job, job_id),
        progress=lambda done, _total: done == 2 and queue.cancel(workspace, job_id),
    )
    return job_id


def models(comparison):
    return {row.contender for row in comparison.questions["base_models"].rows}


def test_the_command_scores_every_contender_that_these_ads_allow(ads):
    found = json.loads(adsee(ads, "--seeds", "1", "--json").stdout)
    scored = {row["contender"]: row for q in found["questions"].values() for row in q["rows"]}
    assert set(found["left_out"]) == {"face_latents", "c2", "c4", "with_measures"}
    assert set(scored) | set(found["left_out"]) == set(CONTENDERS)
    assert scored["category_mean"]["measures"]["spearman"]["mean"] > 0.8
    assert (found["ad_count"], found["splits"], found["simulated"]) == (40, 5, True)
    assert rows(ads, "SELECT count(*) FROM models") == [(0,)]


def test_the_printed_tables_say_what_is_simulated_and_what_is_left_out(ads, few):
    printed = adsee(ads, "--seeds", "1").stdout
    assert "40 ads with simulated clicks" in printed
    assert "These 2 cannot be told apart on these ads" in printed
    assert "Left out “Face latents”. These ads do not differ in face latents." in printed


def test_a_stopped_comparison_resumes_to_the_same_result_as_an_unbroken_one(ads, few):
    job_id = stopped_after_two(ads)
    assert models(read(ads, job_id)) == {"category_mean", "pnn"}
    unbroken = compare.compare_here(ads, seeds=1)
    queue.retry(ads, job_id)
    queue.run_job(ads, ads.query(get_job, job_id))
    assert read(ads, job_id).questions == read(ads, unbroken).questions


def test_scores_on_different_counts_are_never_mixed(ads, few):
    job_id = stopped_after_two(ads)
    with ads.write() as connection:
        connection.exec_driver_sql("UPDATE delivery SET clicks = 1 WHERE ad_id = 'ad-1'")
    queue.retry(ads, job_id)
    queue.run_job(ads, ads.query(get_job, job_id))
    assert "wdl" not in models(read(ads, job_id))
    assert "changed during this comparison" in read(ads, job_id).left_out["wdl"]


def test_too_few_ads_get_one_clear_message(workspace):
    result = adsee(workspace)
    assert (result.exit_code, "at least 30 ads" in result.stderr) == (1, True)
