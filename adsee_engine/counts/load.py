"""The counts of one load, with what is known of where they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from adsee_engine.counts.count import Count
from adsee_engine.counts.overlaps import span_of
from adsee_engine.tables import Period

SAMPLE_SIZE = 64
FEWEST_COMPARED = 3
_VERSION = Count._fields.index("version")  # the library's doing, not the report's


class EventSample(NamedTuple):
    """Enough of an event log to tell whether another holds the same events."""

    form: str  # hashes compare only between logs that are written alike
    distinct: bool  # whether events differ from each other in more than arm, ad and day
    hashes: Mapping[str, Sequence[int]]  # for each day, the smallest of its rows' hashes


@dataclass(frozen=True)
class Load:
    counts: Sequence[Count]
    source: str  # the files' names
    notes: Sequence[str] = ()  # what was read, and what was left out
    span: Period | None = None  # the days that the report speaks for
    of_events: bool = False
    samples: Sequence[EventSample] = ()
    answers: Mapping[str, str] = field(default_factory=dict)  # how it was read
    renamed: Mapping[str, str] = field(default_factory=dict)  # between its own files
    is_added_up: bool = False  # the answer "add" has been spent on its own files
    stored_fingerprint: str | None = None  # of an earlier load, whose counts are not at hand

    @cached_property
    def days(self) -> Period | None:
        """None if any count is undated."""
        own = span_of(self.counts)
        return own and (self.span or own)

    @cached_property
    def fingerprint(self) -> str:
        """Of the counts, however they were saved."""
        if self.stored_fingerprint is not None:
            return self.stored_fingerprint
        lines = sorted(str(count[:_VERSION] + count[_VERSION + 1 :]) for count in self.counts)
        return sha256("\n".join(lines).encode()).hexdigest()

    def repeats(self, other: "Load") -> bool:
        """Two parts of an event log can have the same counts and yet other events."""
        return self.fingerprint == other.fingerprint and shared_events(self, [other]) != 0


def shared_events(load: Load, earlier: Sequence[Load]) -> float | None:
    """The share of the earlier events on its days that `load` has too; None if that is unknown."""
    if not load.samples or not all(each.samples for each in earlier):
        return None
    olds = [sample for each in earlier for sample in each.samples]
    compared = shared = total = 0
    for old in olds:
        for new in load.samples:
            for day in old.hashes.keys() & new.hashes.keys():
                if old.form != new.form:
                    return None
                ours = new.hashes[day]
                limit = max(ours) if len(ours) == SAMPLE_SIZE else max(old.hashes[day])
                comparable = {each for each in old.hashes[day] if each <= limit}
                compared, total = compared + len(comparable), total + len(set(old.hashes[day]))
                shared += len(comparable.intersection(ours))
    if not compared or compared < min(FEWEST_COMPARED, total):
        return None
    are_distinct = all(sample.distinct for sample in (*olds, *load.samples))
    return shared / compared if are_distinct or not shared else None
