"""What an import would do, or what it would ask, without storing anything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from adsee_engine.counts.columns import find_columns
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import Table, read_tables
from adsee_engine.tables.roles import count_known_names
from adsee_engine.workflows.importing.ad_table import ROLES
from adsee_engine.workflows.importing.plan import remembered_answers
from adsee_engine.workflows.importing.run import ImportReport, import_ads
from adsee_engine.workflows.importing.sources import open_sources
from db.queries.importing import list_imports
from db.workspace import Workspace

HEAD_ROWS = 500


@dataclass(frozen=True)
class Preview:
    """Either a `report` or the `obstacle` to one."""

    head: Table | None = None  # the first table's first rows
    columns: Mapping[str, str] | None = None  # by role, as far as they are clear
    report: ImportReport | None = None
    obstacle: InputError | None = None


def preview_import(
    workspace: Workspace, paths: Sequence[Path], options: ReadOptions, *, as_ads: bool = False
) -> Preview:
    preview = Preview()
    with workspace.read() as connection:
        imports = list_imports(connection)
    with suppress(InputError), open_sources(paths) as sources:
        for path in sources.tables[:1]:
            sheets = read_tables(path, skip_ragged=True, limit=HEAD_ROWS)
            head = max(
                sheets, key=lambda t: (t.sheet == options.sheet, count_known_names(t.columns))
            )
            preview = Preview(head)
            recalled = options.recalling(remembered_answers(imports, head.columns), [head])
            preview = Preview(
                head, find_columns(head, ROLES, recalled, events=False, ask=False).roles
            )
    try:
        report = import_ads(workspace, paths, options, as_ads=as_ads, dry_run=True)
    except InputError as error:
        return replace(preview, obstacle=error.with_traceback(None))
    return replace(preview, columns=report.columns, report=report)
