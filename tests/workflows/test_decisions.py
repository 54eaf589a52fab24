"""A decision is about pixels, and it holds through second runs, second ads and second clicks."""

import random
import zipfile
from collections import Counter
from contextlib import suppress

import pytest

from adsee_engine.creatives import decode
from adsee_engine.editing.kinds import KINDS
from adsee_engine.errors import InputError
from adsee_engine.search.request import Request
from adsee_engine.workflows import review
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.effects import effects
from adsee_engine.workflows.enhance import enhance_ads
from adsee_engine.workflows.export import bundle_bytes, export_approved
from adsee_engine.workflows.importing.pairing import pair_with_file
from adsee_engine.workflows.variants import add_own_variant, find_ad
from db.queries.library import get_ads
from db.queries.reviews import last_decision
from db.queries.variants import approved_variants, review_queue, variants_of
from tests.editing.tint import TINT
from tests.samples import add_ad, add_edit, picture, rows, saved, write

PICTURES = [saved(picture(seed)) for seed in range(3)]
NO_EDIT = {"changes": {}, "creative_hash": None, "predicted_lift": None}


@pytest.fixture
def twins(workspace):
    """Two ads with one picture."""
    for ad_id in "ab":
        add_ad(workspace, ad_id, data=PICTURES[0])
    return workspace


@pytest.fixture
def enhance(workspace, monkeypatch):
    monkeypatch.setitem(KINDS, "tint", TINT)
    return lambda ad_id: enhance_ads(workspace, [ad_id], Request(kinds=["tint"])).edits[0]


def approve(workspace, edit_id, reviewer="kim", **options):
    review.approve(workspace, edit_id, reviewer=reviewer, rights_held=True, **options)


def reject(workspace, edit_id, reviewer="kim"):
    review.reject(workspace, edit_id, reviewer=reviewer, reason="No")


def waiting(workspace):
    return sorted(edit.id for edit in workspace.query(review_queue))


def approved(workspace):
    return sorted(edit.id for edit in workspace.query(approved_variants))


def test_a_picture_that_is_made_again_keeps_its_decision_and_its_copy_decides_for_both(twins):
    first = add_edit(twins, "a")
    approve(twins, first)
    bundle = export_approved(twins)
    by_hand = add_edit(twins, "a", lighter=60, origin="manual")
    copy = add_edit(twins, "a", model_id=2)
    assert copy != first
    assert (waiting(twins), approved(twins)) == ([by_hand], [first])
    reject(twins, copy)
    assert approved(twins) == []
    with pytest.raises(InputError, match="lost approval"):
        bundle_bytes(twins, bundle.id)


def test_a_rejection_holds_in_every_ad_and_an_approval_in_its_own(twins):
    ours, theirs = (add_edit(twins, ad_id) for ad_id in "ab")
    approve(twins, ours)
    assert waiting(twins) == [theirs]
    reject(twins, theirs)
    assert (waiting(twins), approved(twins)) == ([], [])
    review.undo(twins, ours, reviewer="kim")
    assert (waiting(twins), approved(twins)) == ([theirs], [ours])


def test_a_rejected_headline_takes_nothing_else_with_it(twins, tmp_path):
    image = write(tmp_path / "own.png", PICTURES[1])
    made = [
        add_own_variant(twins, ad_id, image=file, headline=words).id
        for ad_id, file, words in (
            ("a", image, "One"),
            ("a", image, "Two"),
            ("a", None, "One"),
            ("b", None, "One"),
        )
    ]
    reject(twins, made[0])
    reject(twins, made[2])
    assert waiting(twins) == [made[1], made[3]]


def test_never_edit_follows_the_picture_into_other_ads_and_later_ones(twins, enhance):
    approve(twins, add_edit(twins, "b"))
    review.set_never_edit(twins, "a", True, reviewer="kim")
    assert approved(twins) == []
    pair_with_file(twins, "a", PICTURES[1], file_name="new.png")
    add_ad(twins, "later", data=PICTURES[0])
    assert enhance("later").verdict == "not_editable"
    assert [ad.never_edit for ad in twins.query(get_ads, ["b", "later"])] == [True, True]
    review.set_never_edit(twins, "later", False, reviewer="kim")
    assert len(approved(twins)) == 1


def test_deleting_an_ad_lifts_no_mark_or_rejection_from_another(twins):
    ours, theirs = (add_edit(twins, ad_id) for ad_id in "ab")
    approve(twins, ours)
    reject(twins, theirs, "lee")
    review.set_never_edit(twins, "b", True, reviewer="lee")
    delete_ads(twins, ["b"])
    [edit] = twins.query(variants_of, "a")
    assert (edit.never_edit, edit.decision, edit.reviewer) == (True, "rejected", "lee")


def test_undo_takes_back_marks_and_decisions_in_turn_and_each_once(workspace):
    for ad_id in "ab":
        add_ad(workspace, ad_id)
    first, second = (add_edit(workspace, ad_id) for ad_id in "ab")
    approve(workspace, first)
    review.set_never_edit(workspace, "b", True, reviewer="kim")
    for expected in (([second], [first]), ([first, second], [])):
        last = workspace.query(last_decision, "kim")
        review.take_back(workspace, last.id, reviewer="kim")
        with pytest.raises(InputError, match="already undone"):
            review.take_back(workspace, last.id, reviewer="kim")
        assert (waiting(workspace), approved(workspace)) == expected
    assert workspace.query(last_decision, "kim") is None


def test_an_approval_overturns_no_rejection_that_was_not_seen(twins):
    edit = add_edit(twins, "a")
    reject(twins, edit, "lee")
    for who in ({"reviewer": "kim"}, {"reviewer": "lee", "seen_undecided": True}):
        with pytest.raises(InputError, match="lee has rejected"):
            approve(twins, edit, **who)
    approve(twins, edit, "lee")
    assert approved(twins) == [edit]


def test_each_decision_made_twice_is_one_row(twins):
    edit = add_edit(twins, "a")
    for decide in (
        lambda: approve(twins, edit),
        lambda: reject(twins, edit),
        lambda: review.set_never_edit(twins, "a", True, reviewer="kim"),
        lambda: review.set_never_edit(twins, "a", False, reviewer="kim"),
    ):
        decide()
        decide()
    trail = [row for (row,) in rows(twins, "SELECT decision FROM reviews ORDER BY id")]
    assert trail == ["approved", "rejected", "never_edit", "allow_edits"]


def test_a_later_batch_replaces_only_an_idea_and_only_if_it_could_look(twins):
    kept = [
        add_edit(twins, "a", lighter=10, verdict="recommended"),
        add_edit(twins, "a", lighter=20, origin="manual"),
    ]
    idea = add_edit(twins, "a", lighter=30)
    add_edit(twins, "a", verdict="not_editable", **NO_EDIT)
    assert waiting(twins) == [*kept, idea]
    newer = add_edit(twins, "a", lighter=40)
    assert waiting(twins) == [*kept, newer]
    add_edit(twins, "a", verdict="keep_original", **NO_EDIT)
    assert waiting(twins) == kept


def test_enhancing_a_rejected_ad_gives_another_edit_until_there_is_none(twins, enhance):
    changed = []
    while (found := enhance("a")).changes:
        assert waiting(twins) == [found.edit_id]
        changed += found.changes
        reject(twins, found.edit_id)
    assert sorted(changed) == ["green", "green", "warmth", "warmth"]
    assert (found.verdict, "was rejected" in found.reason) == ("keep_original", True)


def test_the_study_counts_a_first_tests_edits_and_none_of_a_replaced_picture(twins):
    add_edit(twins, "a", predicted_lift=0.5, changes={"brow": 1})
    add_edit(twins, "b", predicted_lift=None, changes={"smile": 1})
    pair_with_file(twins, "a", PICTURES[1], file_name="new.png")
    found = twins.query(effects)
    assert (found.predicted, found.unpredicted) == (None, 1)
    assert [(each.name, each.mean) for each in found.coefficients] == [("smile", 1)]


class Player:
    """Acts at random, and keeps its own record of what was decided about which pixels."""

    def __init__(self, workspace, enhance, seed):
        self.workspace, self.enhance_ad, self.random = workspace, enhance, random.Random(seed)
        self.decisions = []  # (ad, original, pixels, whether approved), the latest last
        self.marked, self.bundles, self.seen = set(), {}, Counter()

    def pixels(self, digest):
        return decode(self.workspace.files.read(digest), name="").pixels.tobytes()

    def an_edit(self, ad_id):
        made = [edit for edit in self.workspace.query(variants_of, ad_id) if edit.changes]
        if not made:
            raise InputError("It has none.")
        edit = self.random.choice(made)
        return edit.id, (edit.ad_id, edit.source_hash, self.pixels(edit.creative_hash))

    def note(self, about, *verdict):
        self.decisions = [each for each in self.decisions if each[:3] != about]
        self.decisions += [(*about, *verdict)] * len(verdict)

    def enhance(self, ad_id):
        self.enhance_ad(ad_id)

    def save(self, ad_id):
        origin = {"origin": "manual"} if self.random.random() < 0.5 else {}
        lighter, model = self.random.choice([20, 40]), self.random.choice([1, 2])
        add_edit(self.workspace, ad_id, lighter=lighter, model_id=model, **origin)

    def approve(self, ad_id):
        edit_id, about = self.an_edit(ad_id)
        approve(self.workspace, edit_id, self.random.choice(["kim", "lee"]))
        self.note(about, True)

    def reject(self, ad_id):
        edit_id, about = self.an_edit(ad_id)
        reason = str(self.random.random())
        review.reject(self.workspace, edit_id, reviewer="kim", reason=reason)
        self.note(about, False)

    def undo(self, ad_id):
        edit_id, about = self.an_edit(ad_id)
        review.undo(self.workspace, edit_id, reviewer="kim")
        bearing = [d for d in self.decisions if d[:3] == about or d[2:] == (about[2], False)]
        self.note(bearing[-1][:3])

    def never_edit(self, ad_id):
        ad = find_ad(self.workspace, ad_id)
        review.set_never_edit(self.workspace, ad_id, not ad.never_edit, reviewer="kim")
        (self.marked.discard if ad.never_edit else self.marked.add)(ad.creative_hash)

    def change_picture(self, ad_id):
        pair_with_file(self.workspace, ad_id, self.random.choice(PICTURES[:2]), file_name="p.png")

    def export(self, _):
        bundle = export_approved(self.workspace)
        with zipfile.ZipFile(bundle.path) as archive:
            self.bundles[bundle.id] = [
                (row.ad_id, decode(archive.read(row.file), name="").pixels.tobytes())
                for row in bundle.files
                if row.arm != "original"
            ]

    def check_bundles(self):
        """The newest, and one of the earlier ones, for as long as they can be had."""
        ids = list(self.bundles)
        for bundle_id in {ids[-1], self.random.choice(ids)} if ids else ():
            try:
                bundle_bytes(self.workspace, bundle_id)
            except InputError:
                self.seen["held back"] += 1
                continue
            for ad_id, pixels in self.bundles[bundle_id]:
                original = find_ad(self.workspace, ad_id).creative_hash
                assert [each[3] for each in self.decisions if each[2] == pixels][-1]
                assert (ad_id, original, pixels, True) in self.decisions
                assert original not in self.marked
                self.seen["sent"] += 1


@pytest.mark.parametrize("seed", range(4))
def test_no_bundle_holds_pixels_whose_last_decision_is_not_an_approval(twins, enhance, seed):
    player = Player(twins, enhance, seed)
    often = {"approve": 6, "export": 5, "save": 4, "reject": 3, "undo": 2, "enhance": 2}
    often |= {"never_edit": 1, "change_picture": 1}
    for action in ["save", *player.random.choices([*often], [*often.values()], k=50)]:
        with suppress(InputError):
            getattr(player, action)(player.random.choice("ab"))
        player.check_bundles()
    assert player.seen["sent"] and player.seen["held back"]
