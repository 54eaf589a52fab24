"""A quick form of the `ledger` benchmark, on seeds of its own."""

from tests.counts.playing import play


def test_random_runs_of_exports_leave_the_true_totals_or_ask(workspace, tmp_path):
    runs = [play(workspace, tmp_path, seed) for seed in range(60)]
    assert [error for run in runs for error in run.errors] == []
    assert [question for run in runs if run.is_plain for question in run.questions] == []
    awkward = [run for run in runs if not run.is_plain]
    assert 0 < sum(run.refused for run in awkward) < sum(run.loads for run in awkward) / 2
