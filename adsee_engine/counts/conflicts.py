"""Where new counts cannot simply restate the stored ones, and the question that follows."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from adsee_engine.counts.count import VIEWS
from adsee_engine.counts.effect import Totals
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import question_about
from adsee_engine.counts.overlaps import (
    FEW,
    SMALL_FALL,
    Delivered,
    Overlap,
    has_fallen,
    lies_within,
    shared_kinds,
    span_of,
    subject_of,
)
from adsee_engine.tables import ChoiceNeededError
from adsee_engine.tables.table import list_names

UNDATED = "Without dates on both, they may be the same traffic or more of it."
PARTIAL = "It covers only part of a period that is there already, which cannot be taken apart."
SMALLER = "That is fewer than a restatement explains, so the export may be filtered or partial."
SPLIT_ANEW = "It is split another way and the figures differ, so it may be filtered."
OTHER_CURRENCY = "Its money is in another currency, so it may be another account's."
OTHER_GROUP = "It is in another ad group and far larger, so it may be other traffic."
OTHER_TRAFFIC = "Days that were over have grown too much, so it may be other traffic."
BY_PICTURE = "The stored counts are split by picture or headline, and these are not."
OTHER_FILE = "Files that are loaded together do not say which is newer."
LEAP = 1.25


def find_conflicts(
    shared: Sequence[Overlap],
    doubts: Sequence[Overlap],
    load: Load,
    *,
    together: Load | None,
    regrouped: Collection[str],
) -> dict[Overlap, str]:
    """Each with its cause.

    `doubts` hold counts under other names, which the user has said are the same traffic.
    """
    distrusted = set(_maybe_filtered(shared))
    moved = [each for each in shared if subject_of(each.new[0]) in regrouped]
    elsewhere = set() if _mostly_equal(moved) else set(filter(_has_leapt, moved))
    grown = set(_grown_when_over(shared))
    is_newer = together is None or bool(
        together.span and load.span and together.span[1] < load.span[1] and _mostly_equal(shared)
    )
    conflicts = {}
    for overlap in (*shared, *doubts):
        cause = _cause(overlap, load)
        if not cause and not overlap.is_equal:
            signs = {
                SPLIT_ANEW: overlap in distrusted,
                OTHER_GROUP: overlap in elsewhere,
                OTHER_CURRENCY: _changes_currency(overlap),
                OTHER_TRAFFIC: overlap in grown,
                BY_PICTURE: _merges_versions(overlap),
                OTHER_FILE: not is_newer,
            }
            cause = next((sign for sign, shows in signs.items() if shows), "")
        if cause:
            conflicts[overlap] = cause
    restating = [overlap for overlap in (*shared, *doubts) if overlap not in conflicts]
    if figure := _fallen_in_all(restating):
        name = "video views" if figure in VIEWS else figure
        cause = SMALLER if figure in Delivered._fields else f"Its {name} would fall too far."
        pairs = {overlap: _figures(overlap, figure) for overlap in restating}
        conflicts |= {each: cause for each, pair in pairs.items() if pair and pair[1] < pair[0]}
    return conflicts


def conflict_question(conflicts: Mapping[Overlap, str], load: Load) -> ChoiceNeededError:
    cause = next(iter(conflicts.values()))
    whole = Overlap.joining([overlap for overlap in conflicts if conflicts[overlap] == cause])
    old, new = whole.old, whole.new
    subjects = list_names(list(dict.fromkeys(map(subject_of, new))))
    there, here = (
        f" for {span}" if (span := span_of(side)) else ", with no dates" for side in (old, new)
    )
    return question_about(
        "overlap",
        f"{load.source} has {Totals.of(new)} of {subjects}{here}, where there are already "
        f"{Totals.of(old)}{there}. {cause} Should the new counts replace those, or be left out to "
        "keep them? Or is the whole file more traffic, to add?",
    )


def _cause(overlap: Overlap, load: Load) -> str:
    old, new = span_of(overlap.old), span_of(overlap.new)
    if old is None or new is None:  # events that get this far are known to be the same ones
        return "" if overlap.is_equal or (load.of_events and not overlap.has_fallen) else UNDATED
    if not lies_within(old, load.span or load.days or new):
        # A row of money alone may span impressions that were not compared.
        is_whole = overlap.is_equal and all(
            count.impressions for count in overlap.old if count.spend or count.conversions
        )
        return "" if is_whole and lies_within(new, old) else PARTIAL
    return SMALLER if overlap.has_fallen else ""


def _maybe_filtered(shared: Sequence[Overlap]) -> list[Overlap]:
    """Days that agree vouch only for the kinds of part that are new to them."""
    alike: dict[frozenset[str], list[Overlap]] = defaultdict(list)
    for overlap in (each for each in shared if each.is_split_anew):
        alike[overlap.new_kinds].append(overlap)
    return [each for group in alike.values() if not _mostly_equal(group) for each in group]


def _has_leapt(overlap: Overlap) -> bool:
    is_larger = overlap.after.impressions > LEAP * overlap.before.impressions + FEW
    return is_larger and span_of(overlap.old) == span_of(overlap.new)


def _grown_when_over(shared: Sequence[Overlap]) -> list[Overlap]:
    """Only the last stored day may have been exported before it was over."""
    if not any(map(_has_leapt, shared)):
        return []
    last = max(count.last_day or date.min for each in shared for count in each.old)
    over = [
        each
        for each in shared
        if all((count.last_day or last) < last for count in each.old)
        and {count.breakdown for count in each.old} == {count.breakdown for count in each.new}
    ]
    return over if _has_leapt(Overlap.joining(over)) and not _mostly_equal(over) else []


def _changes_currency(overlap: Overlap) -> bool:
    old, new = overlap.old[0].currency, overlap.new[0].currency
    return len(old) == len(new) == 3 and all(count.currency != new for count in overlap.old)


def _merges_versions(overlap: Overlap) -> bool:
    """Pictures that ran side by side would lose their counts to the ad as a whole."""
    if len(overlap.old) <= len(overlap.new):
        return False
    old, new = (
        {"asset", "title"}.intersection(shared_kinds(side)) for side in (overlap.old, overlap.new)
    )
    return bool(old - new) and len({count.version for count in overlap.old}) > 1


def _mostly_equal(overlaps: Sequence[Overlap]) -> bool:
    """Days that agree show that two reports count the same traffic."""
    equal = sum(overlap.before.impressions for overlap in overlaps if overlap.is_all_but_equal)
    return 2 * equal >= sum(overlap.before.impressions for overlap in overlaps)


def _fallen_in_all(overlaps: Sequence[Overlap]) -> str | None:
    """Many small falls are a large one. Money, conversions and views are judged only in all."""
    for figure in SMALL_FALL:
        pairs = [pair for overlap in overlaps if (pair := _figures(overlap, figure))]
        before = sum(old for old, _ in pairs)
        # A rise on a day that was not yet over must not hide a fall on the others.
        after = sum(min(old, new) if figure == "impressions" else new for old, new in pairs)
        if has_fallen(figure, before, after):
            return figure
    return None


def _figures(overlap: Overlap, figure: str) -> tuple[float, float] | None:
    """Before and after, if both sides have the figure, and in the same currency."""
    if figure in Delivered._fields:
        return getattr(overlap.before, figure), getattr(overlap.after, figure)
    if overlap.new and getattr(overlap.new[0], figure) is None:  # as most reports' views are
        return None
    old, new = ([getattr(count, figure) for count in side] for side in (overlap.old, overlap.new))
    if None in old or None in new or overlap.old[0].currency != overlap.new[0].currency:
        return None
    return sum(old), sum(new)
