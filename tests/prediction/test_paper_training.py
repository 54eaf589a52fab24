from dataclasses import asdict, replace

import numpy as np
import pytest

from adsee_engine.errors import InputError
from adsee_engine.papers import training
from adsee_engine.papers.training import CREATIVE_RANKING, QQ_AD, train_as_paper
from adsee_engine.prediction.creative.design import Design
from adsee_engine.prediction.creative.networks import PAPER_FIELDS, stored_widths
from tests.prediction import made_up

ADS = made_up.features(500)
BLOCKS = Design.fit(ADS).blocks(ADS)
OUTCOMES = made_up.outcomes(0.5 * ADS.image[:, 0], made_up.campaigns(500))
SHORT = replace(QQ_AD, epochs=2)


@pytest.fixture(scope="module")
def trained():
    return train_as_paper(BLOCKS, OUTCOMES, seed=0)


def test_it_learns_well_only_with_many_steps_in_an_epoch(trained):
    """The paper's 13,000 training ads make 52 batches; these 320 make two."""
    longer = train_as_paper(BLOCKS, OUTCOMES, seed=0, settings=replace(QQ_AD, batch_size=16))
    assert longer.quality.spearman > 0.5 > trained.quality.spearman > 0


def test_it_predicts_the_log_of_the_click_rate(trained):
    mean_rate = np.exp(OUTCOMES.target).mean()
    assert np.exp(trained.model.predict(BLOCKS)).mean() == pytest.approx(mean_rate, rel=0.1)


def test_it_sees_only_the_six_features_at_the_librarys_own_sizes(trained):
    weights = trained.model.weights
    assert {n.split(".")[1] for n in weights if n.startswith("embed.")} == set(PAPER_FIELDS)
    assert weights["embed.image.weight"].shape[0] == 4
    assert weights["autoint.dnn.linears.1.weight"].shape == (128, 256)


@pytest.mark.parametrize(
    ("settings", "sizes"), [(QQ_AD, (320, 80, 100)), (CREATIVE_RANKING, (300, 100, 100))]
)
def test_the_split_has_the_papers_shares(settings, sizes, monkeypatch):
    fit, masks = training.fit_as_paper, []

    def spy(*arguments, watched, **options):
        masks.append(watched)
        return fit(*arguments, watched=watched, **options)

    monkeypatch.setattr(training, "fit_as_paper", spy)
    test = train_as_paper(BLOCKS, OUTCOMES, seed=1, settings=replace(settings, epochs=1)).test
    assert ((~masks[0]).sum(), masks[0].sum(), test.sum()) == sizes


def test_the_test_rows_teach_it_nothing():
    first = train_as_paper(BLOCKS, OUTCOMES, seed=0, settings=SHORT)
    rates = OUTCOMES.rates * np.where(first.test, 3, 1)[:, None]
    second = train_as_paper(BLOCKS, replace(OUTCOMES, rates=rates.tocsr()), seed=0, settings=SHORT)
    assert (first.model.predict(BLOCKS) == second.model.predict(BLOCKS)).all()


def test_the_validation_ads_choose_the_stop():
    """They are the training ads again with mirrored click rates, so each epoch does them harm."""
    twice, watched = np.tile(np.arange(500), 2), np.arange(1000) < 500
    blocks, outcomes = {name: values[twice] for name, values in BLOCKS.items()}, OUTCOMES[twice]
    rates = outcomes.rates.sum(axis=1)
    mirrored = np.where(watched, 2 * rates.mean() - rates, rates)
    contrary = replace(outcomes, rates=(outcomes.shares * mirrored[:, None]).tocsr())
    early, late = (
        training.fit_as_paper(
            blocks, contrary, watched=watched, seed=0, settings=replace(QQ_AD, epochs=epochs)
        )
        for epochs in (1, 5)
    )
    assert (early.predict(BLOCKS) == late.predict(BLOCKS)).all()


def test_creative_ranking_has_no_text_and_only_resnet():
    blocks = BLOCKS | {"image": np.tile(BLOCKS["image"], 30)}
    settings = replace(CREATIVE_RANKING, epochs=1)
    model = train_as_paper(blocks, OUTCOMES, seed=0, settings=settings).model
    widths = stored_widths(model.weights, PAPER_FIELDS)
    assert (widths["image"], "text" in widths) == (512, False)


def test_its_fields_alone_restore_it_and_a_rate_below_zero_has_a_log(trained):
    restored = training.PaperAutoInt(**asdict(trained.model))
    assert (restored.predict(BLOCKS) == trained.model.predict(BLOCKS)).all()
    assert np.isfinite(replace(restored, spread=1e6).predict(BLOCKS)).all()


def test_too_few_ads_to_split_are_refused():
    with pytest.raises(InputError, match="needs 10 ads"):
        train_as_paper(BLOCKS, OUTCOMES[np.arange(5)], seed=0)
