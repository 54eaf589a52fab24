"""What each of an ad's arms shows, and which of them a platform takes."""

from collections import defaultdict
from typing import NamedTuple

from adsee_engine.counts.ad_names import ORIGINAL
from adsee_engine.editing.variant import OWN
from adsee_engine.sentences import listed
from adsee_engine.workflows import export_encoding as encoding
from adsee_engine.workflows.export_checks import AdFiles, CheckedFile
from adsee_engine.workflows.export_encoding import Artwork, Packing
from db.queries.variants import StoredVariant

Arms = dict[str, StoredVariant]  # one ad's variants, by the name of the arm


class TakenArms(NamedTuple):
    shown: dict[str, Artwork | None]  # by arm, the control first; None with no picture
    left_out: list[str]
    notes: list[str]


def taken_arms(arms: Arms, stored: AdFiles, packing: Packing) -> TakenArms:
    """The ad's own headline is not what is tested, so its length is only noted."""
    shown, preset = _artworks(arms, stored, packing), packing.preset
    if preset is None:
        return TakenArms(shown, [], [])
    refusals, doubts = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for arm, artwork in list(shown.items()):
        headline = arms[arm].headline if arm in arms else None
        fits = {
            "file": artwork.fit if artwork else None,
            "headline": preset.fit_headline(headline) if headline else None,
        }
        faults = {
            f"the {n} {fit.fault}": fit.refused for n, fit in fits.items() if fit and fit.fault
        }
        if refused := [fault for fault in faults if faults[fault]]:
            refusals[refused[0]].append(arm)
            del shown[arm]
        for fault in [] if refused else faults:
            doubts[fault].append(arm)
    left_out = [f"In {listed(names)}, {fault}." for fault, names in refusals.items()]
    if shown.keys() <= {ORIGINAL}:
        return TakenArms({}, left_out, [])
    notes = [f"in {listed(names)}, {fault}." for fault, names in doubts.items()]
    if (title := next(iter(arms.values())).title) and (own := preset.fit_headline(title)).fault:
        notes.append(f"its own headline {own.fault}.")
    if ORIGINAL not in shown:
        notes.append("it goes without a control, so it is not part of the experiment.")
    return TakenArms(shown, left_out, notes)


def _artworks(arms: Arms, stored: AdFiles, packing: Packing) -> dict[str, Artwork | None]:
    """By arm. Those with the same untouched file, as a headline's and the control, share one."""
    untouched: dict[str, Artwork] = {}

    def as_it_came(file: CheckedFile | None) -> Artwork | None:
        if file and file.digest not in untouched:
            untouched[file.digest] = encoding.untouched(file, packing.preset)
        return untouched[file.digest] if file else None

    control = as_it_came(stored.original(next(iter(arms.values()))))
    shown = {ORIGINAL: control}
    for arm, variant in arms.items():
        file = stored.shown(variant)
        if variant.video_hash and variant.video_hash == variant.source_hash:
            shown[arm] = control
        elif variant.editor != OWN and file and control and control.picture:
            shown[arm] = encoding.edited(variant, file, control.picture, packing)
        else:
            shown[arm] = as_it_came(file)
    return shown
