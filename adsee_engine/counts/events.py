"""Whether a log of single events is the next part of an earlier one, or a newer export of it."""

import re
from collections.abc import Sequence

from adsee_engine.counts.columns import Columns
from adsee_engine.counts.load import SAMPLE_SIZE, EventSample, Load, shared_events
from adsee_engine.counts.options import CHOICES
from adsee_engine.counts.overlaps import Overlap
from adsee_engine.tables import ChoiceNeededError, Table
from adsee_engine.tables.dates import without_time
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.tally import smallest_hashes

NEARLY_ALL = 0.9


def sample_events(head: Table, columns: Columns) -> list[EventSample]:
    """None where events have neither a time of day nor an id, or the file cannot be scanned."""
    time = columns.roles.get("date")
    ids = [name for name in head.columns if names_an_id(name) and name not in columns.used]
    moment = head.rows[0].cells[head.columns.index(time)] if time else ""
    if head.sheet or not (ids or without_time(moment) != moment):
        return []
    labels = [*(columns.roles[role] for role in ("arm", "ad") if role in columns.roles), *ids]
    found = smallest_hashes(head.path, labels, time, SAMPLE_SIZE)
    if found is None:
        return []
    places = [head.columns.index(name) for name in (*labels, *filter(None, [time]))]
    distinct = len({tuple(row.cells[at] for at in places) for row in head.rows})
    form = f"{found.method} {labels} {re.sub(r'[0-9]+', '0', moment)}"
    return [EventSample(form, 2 * distinct > len(head.rows), found.by_day)]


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
    raise ChoiceNeededError(
        f"{load.source} has events for ads and days that were already read. It may be a newer "
        'export of the same events ("replace"), or the next part of the log ("add").',
        option="overlap",
        choices=CHOICES["overlap"],
    )
