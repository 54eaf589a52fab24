"""How logs would be read and what they would do to an experiment, without storing anything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from adsee_engine.counts.columns import find_columns
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import COUNTED_ROLES
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import Table, read_tables
from adsee_engine.tables.roles import count_known_names
from adsee_engine.workflows.measuring.experiments import LoadResult, load_log, read_for
from db.queries.experiments import Experiment
from db.workspace import Workspace

HEAD_ROWS = 500


@dataclass(frozen=True)
class LogPreview:
    """It holds as much as could be worked out before the `obstacle`, if there is one."""

    head: Table | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # by role
    log: Load | None = None
    result: LoadResult | None = None
    obstacle: InputError | None = None


def preview_log(
    workspace: Workspace, experiment: Experiment | None, paths: Sequence[Path], options: ReadOptions
) -> LogPreview:
    preview = LogPreview()
    try:
        tables = read_tables(paths[0], limit=HEAD_ROWS)
        head = max(tables, key=lambda t: (t.sheet == options.sheet, count_known_names(t.columns)))
        preview = LogPreview(head, options.chosen)
        with suppress(InputError):
            clear = find_columns(head, COUNTED_ROLES, options, events=True, ask=False)
            preview = LogPreview(head, options.chosen | dict(clear.roles))
        log = read_for(workspace, experiment, paths, options)
        preview = LogPreview(head, log.answers, log)
        if experiment:
            return replace(
                preview, result=load_log(workspace, experiment, log, options, dry_run=True)
            )
    except InputError as obstacle:
        return replace(preview, obstacle=obstacle.with_traceback(None))
    return preview
