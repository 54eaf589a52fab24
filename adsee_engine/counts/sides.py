"""Line new counts up with the stored ones that count the same traffic, whatever was renamed."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from adsee_engine.counts.count import BREAKDOWNS, Count
from adsee_engine.counts.effect import Totals
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import question_about
from adsee_engine.counts.overlaps import (
    Overlap,
    grouped,
    overlaps,
    shared_kinds,
    subject_of,
    values_of,
    with_parts,
    with_subject,
)
from adsee_engine.counts.renames import Doubt, find_renames, reused_names
from adsee_engine.tables import ChoiceNeededError, Period
from adsee_engine.tables.table import list_names

NEVER_RENAMED = ("ad_id", "ad_group_id", "advertiser_id", "creative", "hour")  # kinds of part


class Identity(NamedTuple):
    """What is known of an ad, besides its counts."""

    campaign: str = ""
    ad_group: str = ""
    name: str = ""
    picture: str = ""  # where a table names the file
    id: str = ""  # ads with different ids are never the same ad
    advertiser: str = ""
    days: Period | None = None  # from the first to the last that it has stored counts for


@dataclass(frozen=True)
class Identities:
    ads: Mapping[str, Identity] = field(default_factory=dict)
    stored: Collection[str] = ()  # the ads or arms that exist, beyond those in the stored counts
    regrouped: Collection[str] = ()  # the ads that the new counts put in another ad group
    id_kinds: Collection[str] = NEVER_RENAMED
    keeps_versions: bool = True  # restated days stay with the picture that they were stored for


class Series(NamedTuple):
    subject: str
    kinds: tuple[str, ...]
    values: tuple[str, ...]

    def __str__(self) -> str:
        return " / ".join(filter(None, self.values))


@dataclass
class Sides:
    old: list[Count]  # stored rows that nothing new meets, under their present names
    are_renamed: bool  # the user's answer about names in doubt
    new: list[Count] = field(default_factory=list)  # new rows that meet nothing stored
    shared: list[Overlap] = field(default_factory=list)
    doubtful: list[Doubt[Any]] = field(default_factory=list)
    with_one_version: Collection[str] = ()  # subjects whose new rows are all of one picture
    renamed: dict[str, str] = field(default_factory=dict)  # new subject → the stored one
    matches: dict[str, str] = field(default_factory=dict)  # new name → stored name, for the note

    @property
    def in_doubt(self) -> Overlap:
        """The rows under absent names and under new names, each once."""
        old = (count for absent, _ in self.doubtful for rows in absent.values() for count in rows)
        new = (count for _, arrived in self.doubtful for rows in arrived.values() for count in rows)
        return Overlap(list(dict.fromkeys(old)), list(dict.fromkeys(new)))

    def notes(self, load: Load) -> list[str]:
        if not self.matches:
            return []
        now, was = next(iter(self.matches.items()))
        more = f", and so are {len(self.matches) - 1:,} more" * (len(self.matches) > 1)
        return [f'{load.source}: "{now}" is "{was}" under a new name{more}.']


def line_up(
    playing: Sequence[Count],
    idle: Sequence[Count],
    new: Sequence[Count],
    identities: Identities,
    *,
    are_renamed: bool,
) -> Sides:
    """`idle` holds stored rows that the new cannot repeat. They follow any change of name."""
    sides = Sides(list(idle), are_renamed)
    old_by, new_by = _subjects_lined_up(sides, playing, new, identities)
    if identities.keeps_versions:
        versions = {subject: {count.version for count in rows} for subject, rows in new_by.items()}
        sides.with_one_version = {subject for subject in versions if len(versions[subject]) == 1}
    old_series: dict[Series, list[Count]] = {}
    new_series: dict[Series, list[Count]] = {}
    for subject in old_by | new_by:
        for overlap in overlaps(old_by.get(subject, ()), new_by.get(subject, ())):
            # Most of an export is as it was or a little restated, and needs no look at each part.
            if not (overlap.old and overlap.new) or overlap.is_row_for_row:
                _place(sides, [overlap])
                continue
            kinds = tuple(sorted({*shared_kinds(overlap.old)} & {*shared_kinds(overlap.new)}))
            for series, rows in ((old_series, overlap.old), (new_series, overlap.new)):
                for count in rows:
                    key = Series(subject, kinds, values_of(count, kinds))
                    series.setdefault(key, []).append(count)
    renamed = _parts_lined_up(sides, old_series, new_series, identities.id_kinds)
    for key in old_series | new_series:
        _place(sides, overlaps(old_series.get(key, ()), new_series.get(key, ())))
    _rename_the_rest(sides, renamed)
    return sides


def rename_question(sides: Sides, load: Load) -> ChoiceNeededError:
    absent, arrived = (
        list_names(list(dict.fromkeys(str(name) for names in side for name in names)))
        for side in zip(*sides.doubtful, strict=True)
    )
    old, new = Totals.of(sides.in_doubt.old), Totals.of(sides.in_doubt.new)
    return question_about(
        "renamed",
        f"{load.source} has {new} under {arrived}, on days that already have {old} under {absent}, "
        "which it lacks. Is that the same traffic under new names? If not, it is added.",
    )


def _place(sides: Sides, found: Iterable[Overlap]) -> None:
    for overlap in found:
        if overlap.old and overlap.new:
            sides.shared.append(overlap)
        else:
            sides.old += overlap.old
            sides.new += overlap.new


def _subjects_lined_up(
    sides: Sides, playing: Sequence[Count], new: Sequence[Count], identities: Identities
) -> tuple[dict[str, list[Count]], dict[str, list[Count]]]:
    """A subject keeps the name that it is stored under, since other things refer to it."""
    old_by, new_by = grouped(playing, subject_of), grouped(new, subject_of)
    ads = {subject: identities.ads.get(subject, Identity()) for subject in old_by | new_by}
    are_arms = bool(new and new[0].arm)
    # The file of one arm says nothing about the other arms.
    are_other_arms = are_arms and len(new_by) == 1
    all_in_campaigns = all(ad.campaign for ad in ads.values())
    campaigns = {ad.campaign for key, ad in identities.ads.items() if key in identities.stored}
    has_stored_ads = not old_by.keys().isdisjoint(new_by)  # so it is of the same account
    all_owned = all(ad.advertiser for ad in ads.values())
    all_pictured = all(ad.picture for ad in ads.values())
    is_dated = all(count.first_day for side in (playing, new) for count in side)

    def scopes(subject: str, is_stored: bool) -> list[Hashable]:
        """A pair can be one ad if either lacks an id, or if only their advertisers differ."""
        if not ads[subject].id:
            return ["new has an id" if is_stored else "stored has an id", "neither"]
        is_known = not is_stored and subject in identities.stored
        return [
            "stored has an id" if is_stored else "new has an id",
            *[(ads[subject].id,)] * (not is_known),
        ]

    def clues(subject: str, is_stored: bool) -> list[Hashable]:
        ad = ads[subject]
        hints: list[Hashable] = [("picture", ad.picture) if all_pictured else ("name", ad.name)]
        if is_dated and not all_pictured:
            hints.append(("campaign", ad.campaign))
            # An ad never moves to a campaign that was there already.
            if is_stored or has_stored_ads or not all_in_campaigns or ad.campaign not in campaigns:
                hints.append("any campaign")
        owner = [ad.advertiser if all_owned else ""]
        return [] if are_other_arms else list(product(scopes(subject, is_stored), hints, owner))

    def hunches(subject: str, is_stored: bool) -> list[Hashable]:
        """The same names may come with an id of another kind, such as the creative's."""
        if (
            are_arms
            or all_pictured
            or not is_dated
            or (not is_stored and subject in identities.stored)
        ):
            return []
        return [ads[subject][:3]] if ads[subject].name else []

    def have_run_together(absent: Iterable[str], arrived: Iterable[str]) -> bool:
        spans = [ads[subject].days for subject in (*absent, *arrived)]
        known = [span for span in spans if span]
        return len(known) == len(spans) and max(s[0] for s in known) <= min(s[1] for s in known)

    matched, doubtful = find_renames(
        old_by,
        new_by,
        names=lambda s: ads[s][:3],
        scopes=scopes,
        clues=clues,
        hunches=hunches,
        are_renamed=sides.are_renamed,
    )
    taken = set(matched.values())
    unmatched = {subject: rows for subject, rows in new_by.items() if subject not in taken}
    doubtful += [] if are_arms else reused_names(old_by, unmatched)
    sides.doubtful += [each for each in doubtful if not have_run_together(*each)]
    exist = {*identities.stored, *old_by, *map(subject_of, sides.old)}
    for was, now in matched.items():
        sides.matches[now] = was
        if now in exist:
            moved = [with_subject(count, now) for count in old_by.pop(was)]
            old_by.setdefault(now, []).extend(moved)
        else:
            sides.renamed[now] = was
            new_by[was] = [with_subject(count, was) for count in new_by.pop(now)]
    return old_by, new_by


def _parts_lined_up(
    sides: Sides,
    old: dict[Series, list[Count]],
    new: Mapping[Series, list[Count]],
    id_kinds: Collection[str],
) -> dict[Series, Series]:
    """Stored rows take a part's new name, so that the next export meets them under it."""

    def scopes(series: Series, _is_stored: bool) -> list[Hashable]:
        ids = (v for kind, v in zip(series.kinds, series.values, strict=True) if kind in id_kinds)
        return [(series.subject, series.kinds, *ids)]

    matched, doubtful = find_renames(
        old, new, names=lambda series: series.values, scopes=scopes, are_renamed=sides.are_renamed
    )
    sides.doubtful += doubtful
    for was, now in matched.items():
        sides.matches[str(now)] = str(was)
        parts = dict(zip(now.kinds, now.values, strict=True))
        old.setdefault(now, []).extend(with_parts(count, parts) for count in old.pop(was))
    return matched


def _rename_the_rest(sides: Sides, matched: Mapping[Series, Series]) -> None:
    """A campaign's new name holds for its other days, and for placements that the export lacks."""
    renamed: dict[Series, dict[str, str]] = {}
    for was, now in matched.items():
        pairs = list(zip(was.kinds, was.values, now.values, strict=True))
        pairs = [(kind, a, b) for kind, a, b in pairs if a != b or kind not in BREAKDOWNS]
        kinds, before, after = zip(*pairs, strict=True)
        renamed[Series(was.subject, kinds, before)] = dict(zip(kinds, after, strict=True))
    in_doubt = set(sides.in_doubt.old)
    for kinds in sorted({was.kinds for was in renamed}):
        for at, count in enumerate(sides.old):
            parts = renamed.get(Series(subject_of(count), kinds, values_of(count, kinds)))
            if parts and count not in in_doubt:
                sides.old[at] = with_parts(count, parts)
