"""Stored and new counts that cover the same days, and whether the new restate the stored."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypeVar

from adsee_engine.counts.count import (
    LABEL_FIELDS,
    MONEY,
    OPTIONAL_FIGURES,
    OUT_OF,
    VIEWS,
    Count,
    breakdown_parts,
    written_breakdown,
)
from adsee_engine.tables import Period

K = TypeVar("K", bound=Hashable)
# Platforms take invalid traffic out for some days afterwards: a share, or a few of a small count.
SMALL_FALL = {"impressions": 0.05, "clicks": 0.2, "spend": 0.1, "conversions": 0.2}
SMALL_FALL |= dict.fromkeys(VIEWS, 0.2)
FEW = 3
SMALL_RISE = 0.02
# In an experiment the arm is the subject, and these are among its parts.
OWN_PARTS = {"ad": "ad_id", "creative": "creative", "category": "category"}


class Delivered(NamedTuple):
    impressions: int
    clicks: int

    @classmethod
    def of(cls, counts: Iterable["Count | Delivered"]) -> "Delivered":
        impressions = clicks = 0
        for count in counts:
            impressions += count.impressions
            clicks += count.clicks
        return cls(impressions, clicks)


@dataclass(eq=False)
class Overlap:
    """Counts of one subject whose periods are chained together. Either side may be empty."""

    old: list[Count]
    new: list[Count]

    @classmethod
    def joining(cls, parts: Sequence["Overlap"]) -> "Overlap":
        return cls([c for each in parts for c in each.old], [c for each in parts for c in each.new])

    @cached_property
    def before(self) -> Delivered:
        return Delivered.of(self.old)

    @cached_property
    def after(self) -> Delivered:
        return Delivered.of(self.new)

    @property
    def is_equal(self) -> bool:
        return self.before == self.after

    @property
    def is_all_but_equal(self) -> bool:
        """The same days, with the same counts or a few that came in late."""
        before, after = self.before.impressions, self.after.impressions
        is_near = before <= after <= before * (1 + SMALL_RISE) and not self.has_fallen
        return self.is_equal or (is_near and span_of(self.old) == span_of(self.new))

    @property
    def has_fallen(self) -> bool:
        return any(map(has_fallen, Delivered._fields, self.before, self.after))

    @property
    def is_row_for_row(self) -> bool:
        """Whether each stored row of one period is here again, with no figure lost or fallen."""
        if len(self.old) != len(self.new) or len(grouped(self.old, period_of)) > 1:
            return False
        stored = {count[:LABEL_FIELDS]: count for count in self.old}
        for count in self.new:
            was = stored.get(count[:LABEL_FIELDS])
            if was != count and (
                was is None
                or count.count(None) > was.count(None)
                or has_fallen("impressions", was.impressions, count.impressions)
                or has_fallen("clicks", was.clicks, count.clicks)
            ):
                return False
        return True

    @property
    def new_kinds(self) -> frozenset[str]:
        """The kinds of part that only the new rows are split by."""
        return frozenset(shared_kinds(self.new)).difference(shared_kinds(self.old))

    @property
    def is_split_anew(self) -> bool:
        """Whether the new rows may hold only some of what the stored rows hold."""
        if (
            len(self.old) == len(self.new) == 1
            and self.old[0].breakdown_by == self.new[0].breakdown_by
        ):
            return False
        if self.new_kinds:
            return True
        kinds = shared_kinds(self.new)
        old, new = ({values_of(c, kinds) for c in side} for side in (self.old, self.new))
        return not old <= new


def has_fallen(figure: str, before: float, after: float) -> bool:
    return before - after > max(SMALL_FALL[figure] * before, FEW)


def period_of(count: Count) -> tuple[date | None, date | None]:
    return count.first_day, count.last_day


def subject_of(count: Count) -> str:
    return count.arm or count.ad_id


def with_subject(count: Count, subject: str) -> Count:
    return count._replace(arm=subject) if count.arm else count._replace(ad_id=subject)


def parts_of(count: Count) -> Mapping[str, str]:
    """What tells a count from its subject's others. An ad outlasts its category's name."""
    parts = breakdown_parts(count.breakdown_by, count.breakdown)
    if not count.arm:
        return parts
    own = {"ad": count.ad_id, "creative": count.creative}
    return {**parts, **own, "category": "" if count.ad_id else count.category}


def with_parts(count: Count, parts: Mapping[str, str]) -> Count:
    own = {OWN_PARTS[kind]: v for kind, v in parts.items() if count.arm and kind in OWN_PARTS and v}
    old = breakdown_parts(count.breakdown_by, count.breakdown)
    kinds, values = written_breakdown({kind: parts.get(kind, value) for kind, value in old.items()})
    return count._replace(breakdown_by=kinds, breakdown=values, **own)  # type: ignore[arg-type]


def values_of(count: Count, kinds: Sequence[str]) -> tuple[str, ...]:
    parts = parts_of(count)
    return tuple([parts.get(kind, "") for kind in kinds])


def shared_kinds(counts: Sequence[Count]) -> tuple[str, ...]:
    """The kinds of part that all of these rows are split by."""
    examples = {count.breakdown_by: count for count in counts}.values()
    kinds = set.intersection(*(set(parts_of(count)) for count in examples))
    if counts[0].arm:
        kinds -= {kind for kind in OWN_PARTS if not any(parts_of(c)[kind] for c in counts)}
    return tuple(sorted(kinds))


def grouped(counts: Iterable[Count], key: Callable[[Count], K]) -> dict[K, list[Count]]:
    groups: dict[K, list[Count]] = defaultdict(list)
    for count in counts:
        groups[key(count)].append(count)
    return dict(groups)


def span_of(counts: Sequence[Count]) -> Period | None:
    """None if any is undated."""
    firsts, lasts = [count.first_day for count in counts], [count.last_day for count in counts]
    return None if None in firsts or not counts else Period(min(firsts), max(lasts))  # type: ignore[type-var, arg-type]


def lies_within(inner: Period, outer: Period) -> bool:
    return outer.first_day <= inner.first_day and inner.last_day <= outer.last_day


def overlaps(old: Sequence[Count], new: Sequence[Count]) -> Iterator[Overlap]:
    """Undated counts may be of any day, so they join everything."""
    periods: dict[tuple[date, date], Overlap] = defaultdict(lambda: Overlap([], []))
    for count in old:
        periods[count.first_day or date.min, count.last_day or date.max].old.append(count)
    for count in new:
        periods[count.first_day or date.min, count.last_day or date.max].new.append(count)
    chain, end = None, date.min
    for first, last in sorted(periods):
        if chain is None or first > end:
            yield from [chain] if chain else []
            chain = periods[first, last]
        else:
            chain.old += periods[first, last].old
            chain.new += periods[first, last].new
        end = max(end, last)
    yield from [chain] if chain else []


def restated(overlap: Overlap) -> list[Count]:
    """The rows that stand once the new take the place of the stored, with no detail lost.

    A figure that only one side has stays, if need be in rows that have no impressions.
    """
    old, new = overlap.old, overlap.new
    if len(old) == len(new) == 1 and old[0][:LABEL_FIELDS] == new[0][:LABEL_FIELDS]:
        figures = zip(old[0][LABEL_FIELDS:], new[0][LABEL_FIELDS:], strict=True)
        return [Count._make((*new[0][:LABEL_FIELDS], *(a if b is None else b for a, b in figures)))]
    lacking = [f for f in OPTIONAL_FIGURES if _sum(old, f) is not None and _sum(new, f) is None]
    if overlap.is_equal and _detail(new) < _detail(old):
        changed = [f for f in OPTIONAL_FIGURES if f not in lacking and not _agree(old, new, f)]
        # Views and the impressions that they are out of stay in the same rows.
        changed = [figure for figure in changed if figure not in OUT_OF.values()]
        changed += [OUT_OF[figure] for figure in changed if figure in OUT_OF]
        return [*(_without(count, changed) for count in old), *_only(new, changed)]
    currencies = {count.currency for count in old}
    if len(currencies) == 1 and all(_sum(new, figure) is None for figure in MONEY):
        new = [count._replace(currency=old[0].currency) for count in new]
    return [*new, *_only(old, lacking)]


def by_version(overlap: Overlap) -> Overlap:
    """Days that are stored under an ad's earlier picture stay with it. `new` has one version."""
    old, new = overlap.old, overlap.new
    earlier = [count for count in old if count.version != new[0].version]
    had, has = span_of(earlier), span_of(new)
    if had and has and has.last_day > had.last_day and len(grouped(new, period_of)) == 1:
        # One total runs on past the change of picture, so the new picture gets the rest of it.
        parts = grouped(earlier, lambda count: count.breakdown)
        # The two share a day, so that neither is restated without the other.
        rest = [_less(c, parts.pop(c.breakdown, []))._replace(first_day=had.last_day) for c in new]
        if not parts and all(0 <= count.clicks <= count.impressions for count in rest):
            return Overlap(old, [*earlier, *rest])
    if len(versions := {count.version for count in earlier}) != 1:
        return overlap
    if len(earlier) == len(old):
        return Overlap(old, [count._replace(version=min(versions)) for count in new])
    if had and has and (stored := span_of(old)) and had.last_day < stored.last_day:
        before = {count for count in new if count.last_day and count.last_day <= had.last_day}
        return Overlap(old, [c._replace(version=min(versions)) if c in before else c for c in new])
    return overlap


def _less(count: Count, others: Sequence[Count]) -> Count:
    figures = ("impressions", "clicks", *OPTIONAL_FIGURES)
    known = {f: value for f in figures if (value := getattr(count, f)) is not None}
    return count._replace(
        **{f: round(value - (_sum(others, f) or 0), 6) for f, value in known.items()}
    )


def _detail(counts: Sequence[Count]) -> tuple[bool, int]:
    return span_of(counts) is not None, sum(count.impressions > 0 for count in counts)


def _sum(counts: Sequence[Count], figure: str) -> float | None:
    at = Count._fields.index(figure)
    values = [count[at] for count in counts if count[at] is not None]
    return sum(values) if values else None  # type: ignore[arg-type]


def _agree(old: Sequence[Count], new: Sequence[Count], figure: str) -> bool:
    """Each row's money is rounded, and the reach of a month is not the sum of its days'."""
    before, after = _sum(old, figure), _sum(new, figure)
    if before is None or after is None:
        return before == after
    rounded = sum(getattr(count, figure) is not None for count in (*old, *new))
    return figure == "reach" or abs(before - after) <= 0.005 * rounded * (figure in MONEY)


def _only(counts: Sequence[Count], figures: Sequence[str]) -> list[Count]:
    if not figures:
        return []
    others = [figure for figure in OPTIONAL_FIGURES if figure not in figures]
    return [_without(count, others)._replace(impressions=0, clicks=0) for count in counts]


def _without(count: Count, figures: Sequence[str]) -> Count:
    return count._replace(**dict.fromkeys(figures))  # type: ignore[arg-type]
