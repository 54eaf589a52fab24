from dataclasses import replace

import numpy as np
import pytest

from adsee_engine.errors import InputError
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.record import WIDTHS, AdFeatures
from adsee_engine.papers import comparing
from adsee_engine.papers.comparing import chosen, lacking, score
from adsee_engine.papers.contenders import CONTENDERS, IMAGE_QUALITY
from adsee_engine.prediction.creative.design import Design
from tests.prediction import made_up

ADS = made_up.features(100)
ALONE = np.arange(100)
NO_CAMPAIGN = np.full(100, "", dtype=object)


def spearman(key, outcomes):
    splits = score(CONTENDERS[key], ADS, outcomes, ALONE, seeds=1).splits
    return np.mean([split.spearman for split in splits])


def test_an_ablation_finds_the_feature_that_holds_the_signal():
    outcomes = made_up.outcomes(ADS.face_latents[:, 0], NO_CAMPAIGN)
    assert spearman("c5", outcomes) > spearman("c4", outcomes) + 0.3


def test_the_image_embedding_is_cut_where_resnet_ends():
    blocks = {"image": np.arange(WIDTHS["image"], dtype=np.float32)[None]}
    resnet, dino = (chosen(blocks, (name,))["image"] for name in ("resnet", "dino"))
    assert (resnet.shape[1], dino.shape[1], resnet[0, 0], dino.dtype) == (512, 384, 0, np.float32)


def test_the_stand_in_for_nima_sees_just_the_image_quality_features():
    design, moved = Design.fit(ADS), set()
    before = chosen(design.blocks(ADS[[0]]), ("image_quality",))["multimedia"]
    for name, step in zip(NAMES, np.eye(len(NAMES), dtype=np.float32), strict=True):
        changed = replace(ADS[[0]], multimedia=ADS.multimedia[:1] + step)
        if (chosen(design.blocks(changed), ("image_quality",))["multimedia"] != before).any():
            moved.add(name)
    assert moved == set(IMAGE_QUALITY)


def test_features_that_no_ad_has_or_that_all_share_are_named():
    titles_only = AdFeatures.of(["shoes"] * 100, text=ADS.text)
    assert {"category", "resnet", "image_quality", "face_latents"} <= set(lacking(titles_only))
    assert "text" not in lacking(titles_only)


def test_no_copy_or_campaign_is_on_both_sides(monkeypatch):
    copies, fit, learned = ALONE // 2, comparing._fit, []
    outcomes = made_up.outcomes(np.zeros(100), made_up.campaigns(100))

    def spy(contender, blocks, known, *rest):
        learned.append(np.isin(outcomes.target + outcomes.noise, known.target + known.noise))
        return fit(contender, blocks, known, *rest)

    monkeypatch.setattr(comparing, "_fit", spy)
    assert score(CONTENDERS["category_mean"], ADS, outcomes, copies, seeds=1).by_campaign
    sides = comparing.held_out_folds(copies, outcomes.campaign, seed=0).sides
    for seen, (_, held) in zip(learned, sides, strict=True):
        assert not set(copies[seen]) & set(copies[held])
        assert not set(outcomes.campaign[seen]) & set(outcomes.campaign[held])


@pytest.mark.parametrize(
    ("campaigns", "splits"), [(made_up.campaigns(100, 5), 5), (NO_CAMPAIGN, 15)]
)
def test_a_split_that_another_seed_repeats_counts_once(campaigns, splits):
    outcomes = made_up.outcomes(np.zeros(100), campaigns)
    assert len(score(CONTENDERS["category_mean"], ADS, outcomes, ALONE, seeds=3).splits) == splits


def test_copies_of_a_few_creatives_are_refused():
    outcomes = made_up.outcomes(np.zeros(100), NO_CAMPAIGN)
    with pytest.raises(InputError, match="these ads hold 3"):
        score(CONTENDERS["ridge"], ADS, outcomes, ALONE % 3, seeds=1)
