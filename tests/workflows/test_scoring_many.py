import pytest

from adsee_engine.features import pictures
from adsee_engine.workflows.score import score_files
from tests.samples import picture, saved, write
from tests.workflows.made_up_model import add_model_that_likes_smiles


def test_files_scored_together_get_the_scores_that_they_get_alone(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "batch_size", lambda: 2)
    add_model_that_likes_smiles(workspace)
    paths = [write(tmp_path / f"{n}.png", saved(picture(n, (320, 50)))) for n in range(3)]
    together = score_files(workspace, paths, title="Sale").scores
    alone = [score_files(workspace, [path], title="Sale").scores[0] for path in paths]
    rates = [score.predicted_click_rate for score in alone]
    assert [score.file for score in together] == paths
    assert [score.predicted_click_rate for score in together] == pytest.approx(rates, rel=1e-5)
    assert min(abs(rates[n] / rates[n - 1] - 1) for n in range(3)) > 1e-4  # a swap would show
