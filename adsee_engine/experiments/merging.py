"""The rules for counts that arrive more than once. Nothing may be counted twice, or lost."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from adsee_engine.counts.count import Count, summed
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError
from adsee_engine.tables.dates import day_number

OVERLAPS = ("replace", "add")


class Window(NamedTuple):
    first_day: date | None
    last_day: date | None

    def __str__(self) -> str:
        if self.first_day is None:
            return "an unstated period"
        ends = (day for day in dict.fromkeys(self) if day)
        return " to ".join(
            str(day) if (n := day_number(day)) is None else f"day {n}" for day in ends
        )

    def overlaps(self, other: "Window") -> bool:
        if not (self.first_day and self.last_day and other.first_day and other.last_day):
            return True
        return self.first_day <= other.last_day and other.first_day <= self.last_day

    def contains(self, other: "Window") -> bool:
        if not (self.first_day and self.last_day and other.first_day and other.last_day):
            return self == other
        return self.first_day <= other.first_day and other.last_day <= self.last_day


@dataclass(frozen=True)
class Restatement:
    """What newer counts do to older ones."""

    superseded: list[int]  # positions among the older counts
    before: list[Count]  # those counts
    after: list[Count]  # the newer counts that take their place
    same_share: float  # of the keys in common, those whose figures did not change
    fell: bool  # some key has fewer impressions than before

    def describe(self) -> str:
        before, after = _totals(self.before), _totals(self.after)
        return (
            f"impressions go from {before[0]:,} to {after[0]:,}, "
            f"and clicks from {before[1]:,} to {after[1]:,}"
        )


def _subject(count: Count) -> tuple[str, ...]:
    """With the period, a count's key. An ad keeps its key when its category is renamed."""
    return count.arm, count.ad_id or count.category, count.creative, count.breakdown


def _window(count: Count) -> Window:
    return Window(count.first_day, count.last_day)


def restatement(older: Sequence[Count], newer: Sequence[Count], *, source: str) -> Restatement:
    """Newer counts restate those of the same key, and those of a window that theirs contains."""
    covering = _covering_windows(older, newer, source)
    figures: dict[tuple[object, ...], list[Count]] = defaultdict(list)
    for count in newer:
        figures[_subject(count), _window(count)].append(count)
    restated: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for position, count in enumerate(older):
        for window in covering.get((count.arm, _window(count)), ()):
            if (_subject(count), window) in figures:
                restated[_subject(count), window].append(position)
    changes = [
        (_totals(older[at] for at in positions), _totals(figures[key]))
        for key, positions in restated.items()
    ]
    superseded = sorted({at for positions in restated.values() for at in positions})
    return Restatement(
        superseded,
        before=[older[at] for at in superseded],
        after=[count for key in restated for count in figures[key]],
        same_share=sum(old == new for old, new in changes) / len(changes) if changes else 1.0,
        fell=any(new[0] < old[0] for old, new in changes),
    )


def _totals(counts: Iterable[Count]) -> tuple[int, int]:
    figures = [(count.impressions, count.clicks) for count in counts]
    return sum(shown for shown, _ in figures), sum(clicked for _, clicked in figures)


def _covering_windows(
    older: Sequence[Count], newer: Sequence[Count], source: str
) -> dict[tuple[str, Window], list[Window]]:
    """For each older arm and window, the newer windows that contain it. Refuses other overlaps."""
    stored: dict[str, set[tuple[Window, str]]] = defaultdict(set)
    for count in older:
        stored[count.arm].add((_window(count), count.breakdown_by))
    covering = defaultdict(list)
    for arm, window, kind in dict.fromkeys((c.arm, _window(c), c.breakdown_by) for c in newer):
        for old_window, old_kind in stored[arm]:
            if not window.overlaps(old_window):
                continue
            if kind != old_kind:
                raise InputError(
                    f"{source} splits {window} by {kind or 'nothing'}, and earlier counts split "
                    f"{old_window} by {old_kind or 'nothing'}. Together they would count the same "
                    "impressions twice. Use one breakdown throughout."
                )
            if not window.contains(old_window):
                raise InputError(
                    f"{source} covers {window}, which partly overlaps the earlier counts for "
                    f"{old_window}, and the days in common cannot be taken apart. "
                    "Export by day, or a window that holds the whole earlier one."
                )
            covering[arm, old_window].append(window)
    return covering


def ask_about_overlap(source: str) -> ChoiceNeededError:
    return ChoiceNeededError(
        f"{source} has other figures for ads and days that were already read. It may be a newer "
        "export of the same traffic, or more traffic.",
        option="overlap",
        choices=OVERLAPS,
    )


def merge_files(
    parts: Sequence[tuple[str, list[Count]]], *, overlap: str | None, of_events: bool
) -> tuple[list[Count], list[str]]:
    """Join the files of one load, which say nothing of which is newer."""
    counts, notes = parts[0][1], []
    for source, newer in parts[1:]:
        found = restatement(counts, newer, source=source)
        # Parts of one event log share ads and days, and rarely have the same figures for them.
        in_parts = of_events and found.same_share < 0.5
        choice = overlap or ("replace" if found.same_share == 1 else "add" if in_parts else None)
        if choice is None:
            raise ask_about_overlap(source)
        if choice == "replace" and found.superseded:
            gone = set(found.superseded)
            counts = [count for position, count in enumerate(counts) if position not in gone]
            notes.append(f"{source} repeats earlier counts, and replaces them: {found.describe()}.")
        counts = summed([*counts, *newer])
    return counts, notes
