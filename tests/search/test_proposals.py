"""One search over every kind, and what it may promise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adsee
from adsee_engine.creatives import Creative, decode
from adsee_engine.editing.kinds import KINDS
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import Variant
from adsee_engine.features.multimedia.names import LOOK_COLUMNS, NAMES
from adsee_engine.features.multimedia.tones import looks_of
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.creative.design import Design
from adsee_engine.prediction.creative.predictor import Predictor
from adsee_engine.prediction.effects.history import learn_history
from adsee_engine.prediction.effects.model import EffectModel
from adsee_engine.prediction.effects.tests import Pair
from adsee_engine.search.proposals import AdToVary, chosen, propose
from adsee_engine.search.request import Request
from adsee_engine.settings import DEFAULTS
from db.queries.library import get_ads
from db.queries.variants import variants_of
from tests.editing.drawn_ads import DrawnAd
from tests.editing.picture.photo_ads import photo_ad
from tests.prediction import made_up
from tests.samples import add_ad, rows, write


def proposed(predictor=None, pairs=(), kinds=None, **fields):
    pixels, layout = photo_ad()
    ad = AdToVary(Creative.of(pixels), AdFeatures.of([""]), layout, **fields)
    return propose(ad, predictor, pairs, DEFAULTS, Request(kinds=kinds))


def history(slope, *, by_campaign=0.0):
    """Of an audience that likes bright pictures by this much for each standard deviation."""
    random, campaign = np.random.default_rng(0), np.arange(600) % 20
    bright = random.normal(size=600) + random.normal(size=20)[campaign]
    multimedia = 0.4 + 0.1 * random.normal(size=(600, len(NAMES)))
    multimedia[:, LOOK_COLUMNS[0]] = 0.5 + 0.1 * bright / bright.std()
    features = AdFeatures.of([""] * 600, multimedia=multimedia.astype(np.float32))
    lift = slope * bright + by_campaign * (np.bincount(campaign, bright) / 30)[campaign]
    design = Design.fit(features)
    learned = learn_history(design.blocks(features), made_up.outcomes(lift, campaign.astype(str)))
    return Predictor(design, learned.effects, 0.0, True, *learned)


def brightness(variant):
    return (looks_of(variant.pixels) - looks_of(photo_ad()[0]))[LOOK_COLUMNS[0]]


def test_with_no_evidence_three_different_ideas_promise_nothing():
    found = proposed()
    assert len({each.kind for each in found}) == 3
    assert {(each.basis, each.predicted_lift, each.verdict) for each in found} == {
        ("none", None, "worth_testing")
    }
    assert [each.place for each in found] == [1, 2, 3]
    assert all(
        each.description[0].endswith(".") and "(+" not in each.description[0] for each in found
    )


@pytest.mark.parametrize("slope", [0.15, -0.15])
def test_the_history_steers_the_picture_and_no_variant_goes_against_it(slope):
    first, *rest = proposed(history(slope))
    assert (first.verdict, first.basis) == ("recommended", "history")
    truth = np.expm1(slope * 1.4 * brightness(first) / 0.1)
    assert 0 < first.low < truth < first.high
    assert all(slope * brightness(each) > -0.0003 for each in rest)


def test_bright_ads_that_merely_ran_in_better_campaigns_promise_nothing():
    found = proposed(history(0, by_campaign=0.5))
    assert {(each.basis, each.predicted_lift) for each in found} == {("none", None)}


def test_a_test_puts_its_kind_first_or_rules_it_out():
    def tested(lift):
        return [Pair("", {"closer": 0.5}, [10**5] * 2, [2000, round(2000 * (1 + lift))])] * 12

    first = proposed(pairs=tested(0.15))[0]
    assert (first.kind, first.basis, first.verdict) == ("closer", "tests", "recommended")
    assert proposed(pairs=tested(-0.15), kinds=["closer"])[0].verdict == "keep_original"


@pytest.mark.parametrize(("lift", "first_kind"), [(0.03, "tone"), (0.3, "closer")])
def test_a_test_outranks_the_history_only_by_more_than_its_noise(lift, first_kind):
    pairs = [Pair("", {"closer": 0.5}, [10**4] * 2, [200, round(200 * (1 + lift))])] * 8
    predictor = history(0.05)
    assert proposed(predictor, pairs, ["tone", "closer"])[0].kind == first_kind
    corrected = EffectModel(["closer"], predictor, pairs, "", 2).corrections(np.zeros(1))
    assert corrected.any() == (first_kind == "closer")


def test_a_rejected_variant_gives_way_and_a_marked_photo_is_left_alone():
    first = proposed()[0]
    assert first.changes not in [each.changes for each in proposed(rejected=[first.changes])]
    marked = proposed(brand=Brand(never_change=((0.1, 0.1, 0.2, 0.2),)))
    assert {each.kind for each in marked} <= {"backdrop"}


@given(
    st.dictionaries(
        st.sampled_from([*KINDS]), st.tuples(st.booleans(), st.floats(0, 1)), min_size=1
    ),
    st.booleans(),
)
def test_a_face_edit_is_always_there_and_first_only_if_it_can_be_noticed(made, is_noticed):
    idea = Variant(changes={"any": 1})
    found = {
        kind: replace(idea, kind=kind, basis="tests" if is_backed else "none", promise=promise)
        for kind, (is_backed, promise) in made.items()
    }
    kinds = [variant.kind for variant in chosen(found, is_face_noticed=is_noticed)]
    assert len(set(kinds)) == min(len(made), 3) and ("face" in kinds) == ("face" in made)
    if "face" in made and len(made) > 1:
        others = max(value for kind, value in made.items() if kind != "face")
        if made["face"] != others:
            assert (kinds[0] == "face") == (is_noticed and made["face"] > others)


def test_a_creative_is_searched_and_reviewed_once_however_many_ads_share_it(workspace):
    for ad_id, shown in (("a", 10), ("b", 900), ("c", 50)):
        add_ad(workspace, ad_id, data=DrawnAd().file, impressions=shown, clicks=1)
    api = adsee.Workspace(workspace.folder)
    edits = api.enhance()
    ids = edits[edits.ad_id == "b"].edit_id.tolist()
    assert 1 < len(ids) <= 3 and edits.edit_id.tolist() == 3 * ids
    assert api.enhance("c").edit_id.tolist() == ids == api.pending().edit_id.tolist()
    assert [each.id for each in workspace.query(variants_of, "a")] == ids
    assert workspace.query(get_ads, ["a"])[0].verdict == "worth_testing"
    assert rows(workspace, "SELECT count(*) FROM layouts") == [(1,)]

    api.enhance(kinds=["face"])  # it has none, and the others go on waiting
    assert api.pending().edit_id.tolist() == ids
    for edit_id in ids:
        api.approve(edit_id, rights_held=True)
    assert len(api.export(workspace.folder / "out.zip")) == 1 + len(ids)


def test_several_editors_are_applied_to_a_file_in_one_go(tmp_path):
    source = write(tmp_path / "ad.png", DrawnAd().file)
    made = adsee.edit(source, tmp_path / "out.png", exposure=0.9, button="#102864")
    before, after = (decode(path.read_bytes(), name="").pixels for path in (source, made.image))
    assert after[:150].mean() > before[:150].mean() + 15
    assert after[280, 30].tolist() == pytest.approx([16, 40, 100], abs=2)
    assert np.array_equal(after[160:250], before[160:250])
    with pytest.raises(adsee.AdseeError, match="from 0 to 1"):
        adsee.edit(source, tmp_path / "no.png", closer=-1)
