"""New names on covered days, while stored names are absent: the same traffic, or other traffic?"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import TypeVar

from adsee_engine.counts.count import Count
from adsee_engine.counts.overlaps import Delivered, grouped, has_fallen, period_of

K = TypeVar("K", bound=Hashable)
EVERY_DAY = -1
FEWEST_MATCHED = (100, 20)  # impressions: with no name in common, and with one
MOST_TIED = 50  # so many names with the same counts on a day say nothing about each other
# Stored and new names that have something in common, with their rows on the same days.
Doubt = tuple[dict[K, list[Count]], dict[K, list[Count]]]
Hints = Callable[[K, bool], Iterable[Hashable]]  # of a key, and whether it is a stored one


def find_renames(
    old: Mapping[K, Sequence[Count]],
    new: Mapping[K, Sequence[Count]],
    *,
    names: Callable[[K], tuple[str, ...]],
    scopes: Hints[K],
    clues: Hints[K] | None = None,
    hunches: Hints[K] | None = None,
    are_renamed: bool = False,
) -> tuple[dict[K, K], list[Doubt[K]]]:
    """Match stored keys to new ones by equal counts, and say what remains in doubt.

    A stored and a new key can be matched if they share one of their `scopes`. They are in doubt if
    they share one of their `clues`, or one of their `hunches` and nearly the same counts. If the
    user has said that those `are_renamed`, they are matched by their names where that can be done.
    """
    gone = {key: _days(rows) for key, rows in old.items() if key not in new}
    if not gone:
        return {}, []
    came = {key: _days(rows) & ~_days(old.get(key, ())) for key, rows in new.items()}
    suspects = _sharing_days(gone, came, scopes)
    went = {key: old[key] for keys, _ in suspects for key in keys}
    arrived = {key: new[key] for _, keys in suspects for key in keys}
    matched = _by_equal_counts(went, arrived, names, scopes)
    matched |= _by_the_same_change(matched, went, new, names, scopes)
    if 2 * len(matched) < min(len(went), len(arrived)):  # a few among many are equal by chance
        matched = {}
    for was, now in matched.items():
        came[now] &= ~gone.pop(was)

    def in_doubt() -> list[Doubt[K]]:
        sure, unsure = (
            [(_on_days(old, was), _on_days(new, now)) for was, now in _sharing_days(gone, came, by)]
            for by in (clues or scopes, hunches or (lambda *_: ()))
        )
        return sure + [sides for sides in unsure if _are_near(*sides)]

    for stored, fresh in in_doubt() if are_renamed else ():
        free = ([k for k in stored if k not in matched], [k for k in fresh if came[k]])
        for was, now in _by_names(*free, names).items():
            matched[was], came[now] = now, 0
            del gone[was]
    return matched, in_doubt()


def reused_names(
    old: Mapping[K, Sequence[Count]], new: Mapping[K, Sequence[Count]]
) -> list[Doubt[K]]:
    """Days that a name has lost to a new name, as when "Red" becomes "Red old" for a new "Red"."""
    came = {
        (period, Delivered.of(rows)): (key, rows)
        for key in new.keys() - old.keys()
        for period, rows in grouped(new[key], period_of).items()
    }
    found = []
    for key in old.keys() & new.keys() if came else ():
        still = _days(new[key])
        for period, rows in grouped(old[key], period_of).items():
            counts = Delivered.of(rows)
            if (
                (period, counts) in came
                and counts[0] >= FEWEST_MATCHED[0]
                and not still & _days(rows)
            ):
                now, theirs = came[period, counts]
                found.append(({key: rows}, {now: theirs}))
    return found


def _are_near(old: Mapping[K, Sequence[Count]], new: Mapping[K, Sequence[Count]]) -> bool:
    before, after = (Delivered.of(chain.from_iterable(side.values())) for side in (old, new))
    pairs = zip(Delivered._fields, before, after, strict=True)
    return (
        not any(has_fallen(figure, max(ends), min(ends)) for figure, *ends in pairs)
        and before[0] >= FEWEST_MATCHED[0]
    )


def _days(counts: Iterable[Count]) -> int:
    """As the bits of a number, counted from about 1900."""
    periods = {(count.first_day, count.last_day) for count in counts if count.impressions}
    days = 0
    for first, last in periods:
        if first is None or last is None:
            return EVERY_DAY
        days |= (2 << (last - first).days) - 1 << first.toordinal() - 693_000
    return days


def _sharing_days(
    gone: Mapping[K, int], came: Mapping[K, int], clues: Hints[K]
) -> list[tuple[dict[K, int], dict[K, int]]]:
    """For each clue, the keys on either side with the days that they share with the other."""
    sides: dict[Hashable, tuple[dict[K, int], dict[K, int]]] = defaultdict(lambda: ({}, {}))
    for is_new, keys in enumerate((gone, came)):
        for key, days in keys.items():
            for clue in clues(key, not is_new) if days else ():
                sides[clue][is_new][key] = days
    found = []
    for stored, fresh in sides.values():
        if shared := reduce(or_, stored.values(), 0) & reduce(or_, fresh.values(), 0):
            was, now = (
                {key: days & shared for key, days in side.items() if days & shared}
                for side in (stored, fresh)
            )
            found.append((was, now))
    return found


def _on_days(rows: Mapping[K, Sequence[Count]], days: Mapping[K, int]) -> dict[K, list[Count]]:
    return {key: [row for row in rows[key] if _days([row]) & days[key]] for key in days}


def _by_equal_counts(
    gone: Mapping[K, Sequence[Count]],
    came: Mapping[K, Sequence[Count]],
    names: Callable[[K], tuple[str, ...]],
    scopes: Hints[K],
) -> dict[K, K]:
    """Pairs whose counts are equal for most of the stored one's impressions on the shared days."""
    holders: dict[Hashable, list[K]] = defaultdict(list)
    for key, rows in came.items():
        for mark in _marks(rows, _days(rows)):
            for scope in scopes(key, False):
                holders[scope, mark].append(key)
    covered = reduce(or_, map(_days, came.values()), 0)
    ranked = []
    for was, rows in gone.items():
        votes = Counter[K]()
        marks = _marks(rows, covered)
        for mark in marks:
            tied = {key for scope in scopes(was, True) for key in holders.get((scope, mark), ())}
            votes.update(
                dict.fromkeys(tied if len(tied) <= MOST_TIED else (), mark[-1].impressions)
            )
        shown = max((mark[-1].impressions for mark in marks), default=0)
        for now, equal in votes.items():
            alike = _alike(names(was), names(now))
            if 3 * equal >= shown >= FEWEST_MATCHED[bool(alike)]:
                ranked.append((-min(equal, shown), -alike, str(was), str(now), was, now))
    matched: dict[K, K] = {}
    taken = set()
    for *_, was, now in sorted(ranked):
        if was not in matched and now not in taken:
            matched[was] = now
            taken.add(now)
    return matched


def _marks(counts: Sequence[Count], days: int) -> set[tuple[int, Delivered]]:
    """On these days: each period with its counts, and the counts of all together."""
    periods = grouped(counts, period_of).values()
    marks = {(own, Delivered.of(rows)) for rows in periods if (own := _days(rows)) & days}
    together = Delivered.of(counts for _, counts in marks)
    return marks | {(0, together)} if marks else marks


def _by_the_same_change(
    matched: Mapping[K, K],
    gone: Iterable[K],
    new: Iterable[K],
    names: Callable[[K], tuple[str, ...]],
    scopes: Hints[K],
) -> dict[K, K]:
    """If a campaign's other ads show its new name, an ad with too few counts to show it follows."""
    changes = {
        (place, before): after
        for was, now in matched.items()
        for place, (before, after) in enumerate(zip(names(was), names(now), strict=False))
        if before != after
    }
    taken = set(matched.values())
    by_names = {(s, names(key)): key for key in new if key not in taken for s in scopes(key, False)}
    found = {}
    for was in (key for key in gone if key not in matched):
        expected = tuple(changes.get(each, each[1]) for each in enumerate(names(was)))
        for scope in scopes(was, True) if expected != names(was) else ():
            if (now := by_names.get((scope, expected))) is not None and now not in taken:
                found[was] = now
                taken.add(now)
    return found


def _by_names(gone: list[K], came: list[K], names: Callable[[K], tuple[str, ...]]) -> dict[K, K]:
    """Pairs that differ in one name, as no other pair does; then the last one on either side."""
    matched: dict[K, K] = {}
    for place in range(len(names(gone[0])) if gone else 0):
        sides: dict[Hashable, tuple[list[K], list[K]]] = defaultdict(lambda: ([], []))
        for is_new, keys in enumerate((gone, came)):
            for key in keys:
                sides[names(key)[:place] + names(key)[place + 1 :]][is_new].append(key)
        matched |= {was[0]: now[0] for was, now in sides.values() if len(was) == len(now) == 1}
        taken = set(matched.values())
        gone, came = [k for k in gone if k not in matched], [k for k in came if k not in taken]
    return matched | ({gone[0]: came[0]} if len(gone) == len(came) == 1 else {})


def _alike(one: Sequence[str], other: Sequence[str]) -> int:
    return len(set(one) & set(other) - {""})
