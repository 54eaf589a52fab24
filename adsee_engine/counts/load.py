"""The counts of one load, where they came from, and whether its events follow earlier ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from adsee_engine.counts.columns import Columns
from adsee_engine.counts.count import Count
from adsee_engine.counts.options import question_about
from adsee_engine.counts.overlaps import Overlap, span_of
from adsee_engine.tables import Period, Table
from adsee_engine.tables.dates import without_time
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.tally import smallest_hashes

SAMPLE_SIZE = 64
FEWEST_COMPARED = 3
_VERSION = Count._fields.index("version")  # the library's doing, not the report's
# Workspaces hold fingerprints of the fields up to here, and know an earlier export by them.
_END = Count._fields.index("video_100") + 1
NEARLY_ALL = 0.9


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
        lines = sorted(str(count[:_VERSION] + count[_VERSION + 1 : _END]) for count in self.counts)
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


def sample_events(head: Table, columns: Columns) -> list[EventSample]:
    """None where events have neither a time of day nor an id, or the file cannot be scanned."""
    time = columns.roles.get("date")
    ids = [name for name in head.columns if names_an_id(name) and name not in columns.used]
    moment = next(head.cells(time)) if time else ""
    if head.sheet or not (ids or without_time(moment) != moment):
        return []
    labels = [*(columns.roles[role] for role in ("arm", "ad") if role in columns.roles), *ids]
    found = smallest_hashes(head.path, labels, time, SAMPLE_SIZE)
    if found is None:
        return []
    distinct = len(head.combinations([*labels, *filter(None, [time])]))
    method, hashes = found
    form = f"{method} {labels} {re.sub(r'[0-9]+', '0', moment)}"
    return [EventSample(form, 2 * distinct > len(head.rows), hashes)]


def is_more_events(
    shared: Sequence[Overlap], load: Load, earlier: Sequence[Load], *, together: bool
) -> bool:
    """By the events themselves if they can be told apart, else by their counts, else by asking."""
    share = shared_events(load, earlier)
    if share is not None and (share == 0 or share >= NEARLY_ALL):
        return not share
    stored = sum(overlap.before.impressions for overlap in shared)
    equal = sum(overlap.before.impressions for overlap in shared if overlap.is_equal)
    if share is None and 2 * equal >= stored:
        return False
    # A newer export has at least the stored events, and a filtered one at most.
    moves = [new - old for each in shared for old, new in zip(each.before, each.after, strict=True)]
    if share is None and (together or min(moves) < 0 < max(moves)):
        return True
    raise question_about(
        "overlap",
        f"{load.source} has events for ads and days that were already read. It may be a newer "
        'export of the same events ("replace"), or the next part of the log ("add").',
    )
