"""What an import or an experiment's log would do, or would ask, without storing anything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from adsee_engine.counts.columns import find_columns
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import COUNTED_ROLES
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import Table, read_tables
from adsee_engine.tables.roles import count_known_names
from adsee_engine.workflows.experiments import LoadResult, load_log, read_for
from adsee_engine.workflows.importing import ROLES, ImportReport, import_ads
from adsee_engine.workflows.importing.plan import remembered_answers
from adsee_engine.workflows.importing.sources import open_sources
from db.queries.experiments import Experiment
from db.queries.importing import list_imports
from db.workspace import Workspace

HEAD_ROWS = 500
T = TypeVar("T")


@dataclass
class Preview(Generic[T]):
    """It holds as much as could be worked out before the `obstacle`, if there is one."""

    head: Table | None = None  # the first table's first rows
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, as far as they are clear
    log: Load | None = None  # an experiment's
    result: T | None = None
    obstacle: InputError | None = None


def preview_import(
    workspace: Workspace, paths: Sequence[Path], options: ReadOptions, *, as_ads: bool
) -> Preview[ImportReport]:
    preview = Preview[ImportReport]()
    imports = workspace.query(list_imports)
    with suppress(InputError), open_sources(paths) as sources:
        for path in sources.tables[:1]:
            preview.head = head = _head(path, options, skip_ragged=True)
            recalled = options.recalling(remembered_answers(imports, head.columns), [head])
            preview.columns = find_columns(head, ROLES, recalled, events=False, ask=False).roles
    try:
        preview.result = import_ads(workspace, paths, options, as_ads=as_ads, dry_run=True)
        preview.columns = preview.result.columns
    except InputError as obstacle:
        preview.obstacle = obstacle.with_traceback(None)
    return preview


def preview_log(
    workspace: Workspace, experiment: Experiment | None, paths: Sequence[Path], options: ReadOptions
) -> Preview[LoadResult]:
    preview = Preview[LoadResult](columns=options.chosen)
    try:
        preview.head = _head(paths[0], options, skip_ragged=False)
        with suppress(InputError):
            clear = find_columns(preview.head, COUNTED_ROLES, options, events=True, ask=False)
            preview.columns = {**options.chosen, **clear.roles}
        preview.log = read_for(workspace, experiment, paths, options)
        preview.columns = preview.log.answers
        if experiment:
            preview.result = load_log(workspace, experiment, preview.log, options, dry_run=True)
    except InputError as obstacle:
        preview.obstacle = obstacle.with_traceback(None)
    return preview


def _head(path: Path, options: ReadOptions, *, skip_ragged: bool) -> Table:
    sheets = read_tables(path, skip_ragged=skip_ragged, limit=HEAD_ROWS)
    return max(sheets, key=lambda t: (t.sheet == options.sheet, count_known_names(t.columns)))
