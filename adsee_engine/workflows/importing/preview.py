"""What an import would read, without storing anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Table, match_columns, read_table
from adsee_engine.workflows.importing.ad_table import ROLES, ImportOptions
from adsee_engine.workflows.importing.run import read_ad_tables
from adsee_engine.workflows.importing.sources import open_sources

SHOWN_ROWS = 5


@dataclass
class Preview:
    files: int = 0
    head: Table | None = None  # the first table's first rows
    columns: dict[str, str] = field(default_factory=dict)  # by role
    ads: int = 0
    impressions: int = 0
    clicks: int = 0
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    obstacle: InputError | None = None  # what would stop the import


def preview_import(paths: Sequence[Path], options: ImportOptions) -> Preview:
    with open_sources(paths) as sources:
        preview = Preview(files=len(sources.files))
        try:
            read = read_ad_tables(sources, options)
        except InputError as error:
            preview.obstacle = error.with_traceback(None)
            with suppress(InputError):
                table = read_table(sources.tables[0], sheet=options.sheet, skip_ragged=True)
                preview.head = replace(table, rows=table.rows[:SHOWN_ROWS])
                preview.columns = _clear_columns(table, options)
            return preview
    if read:
        preview.head = replace(read[0].table, rows=read[0].table.rows[:SHOWN_ROWS])
        preview.columns = read[0].columns
    preview.ads = len({ad_id for table in read for ad_id in table.ads})
    preview.impressions = sum(counts.impressions for table in read for counts in table.counts)
    preview.clicks = sum(counts.clicks for table in read for counts in table.counts)
    preview.notes = [note for each in read for note in (each.table.summary(), *each.table.notes)]
    preview.left_out = [*sources.left_out, *(reason for table in read for reason in table.left_out)]
    return preview


def _clear_columns(table: Table, options: ImportOptions) -> dict[str, str]:
    """The roles that need no question."""
    columns: dict[str, str] = {}
    for role in ROLES:
        with suppress(ChoiceNeededError):
            columns |= match_columns(table, [role], chosen=options.columns)
    return columns
