"""A bulk sheet that copies each source ad, from the user's own bulk export, as paused arms."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path

from adsee_engine.counts.ad_names import ORIGINAL
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_TABLE_CELLS
from adsee_engine.platforms.bulk_copies import NewAd, copy_ad
from adsee_engine.platforms.bulk_sheet import SHEET_FORMATS, BulkSheet, Cells, SourceAd
from adsee_engine.platforms.presets import PRESETS, Preset, has_ratio
from adsee_engine.tables.reading import TableLayout
from adsee_engine.tables.sources import open_sources
from adsee_engine.tables.table import ROUNDED_ID
from adsee_engine.tables.writing import inert
from adsee_engine.workflows.export_files import AdEntries, ExportedFile
from db.queries.importing import AdDetails

SHEET = "bulk.csv"
NEVER_ACCEPTED = "No real platform has accepted one of AdSEE's sheets yet, so check the drafts."
STORED_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")


@dataclass
class WrittenSheet:
    rows: list[Cells] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    content: bytes = b""


def read_bulk_export(path: Path, preset: Preset | None) -> BulkSheet:
    """However it was saved since, with every text as it stands."""
    if preset is None or preset.sheet is None:
        with_sheets = ", ".join(name for name, each in PRESETS.items() if each.sheet)
        raise InputError(f"A bulk sheet needs one of these platforms (--platform): {with_sheets}.")
    form = SHEET_FORMATS[preset.sheet]
    with open_sources(path, verbatim=True) as sources:
        layouts = [TableLayout(path, source) for source in sources]
        layout = max(layouts, key=lambda each: len(each.columns))
        header, most_rows = layout.header.cells, MAX_TABLE_CELLS // max(len(layout.columns), 1)
        rows = [row.cells for row in islice(layout.rows(), most_rows + 1)]
    if len(rows) > most_rows:
        raise InputError(f"{path.name} has more than {MAX_TABLE_CELLS:,} cells. Export fewer ads.")
    if 2 * sum(name != name.strip() for name in header) > len(header):  # padded throughout
        header, *rows = (tuple(map(str.strip, row)) for row in (header, *rows))
    if layout.source.sheet and form.time_format:
        rows = [tuple(_as_exported(cell, form.time_format) for cell in row) for row in rows]
    return BulkSheet.of(form, path.name, header, rows)


def write_sheet(
    like: BulkSheet, ads: Sequence[AdEntries], library: Mapping[str, AdDetails]
) -> WrittenSheet:
    """An ad that cannot be copied is left out of the sheet alone."""
    sheet = WrittenSheet()
    for entries in ads:
        try:
            reasons, notes = _add_ad(sheet, like, entries, library[entries.ad_id])
        except InputError as error:
            reasons, notes = [str(error)], []
        sheet.left_out += [f'Ad "{entries.ad_id}", from {SHEET} only: {each}' for each in reasons]
        sheet.notes += [f'Ad "{entries.ad_id}", in {SHEET}: {note}.' for note in notes]
    if not sheet.rows:
        raise InputError(f"No ad could be put into a bulk sheet. {' '.join(sheet.left_out[:3])}")
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\r\n").writerows(like.table(sheet.rows))
    sheet.content = ("\ufeff" + text.getvalue()).encode("utf-16-le")
    if (most := like.format.most_bytes) and len(sheet.content) > most:
        sheet.notes.append(
            f"{SHEET} is over the {most // 10**6} MB or so that {like.format.label} takes. "
            "Export fewer ads at a time."
        )
    return sheet


def sheet_advice(like: BulkSheet) -> str:
    return f"{' '.join(like.format.advice.split())} {NEVER_ACCEPTED}"


def _add_ad(
    sheet: WrittenSheet, like: BulkSheet, entries: AdEntries, ad: AdDetails
) -> tuple[list[str], list[str]]:
    """Returns why any arms were left out, and notes on the rest."""
    source = like.row_of(
        SourceAd(ad.platform_id or ad.family, ad.name, ad.asset, ad.title, ad.ad_group, ad.campaign)
    )
    _check_undamaged(like, source)
    copies, reasons, notes = {}, [], []
    for row in entries.rows:
        new = _new_ad(row, entries)
        if like.has_ad(new.name):
            reasons.append(f'"{new.name}" is in {like.name} already.')
            continue
        try:
            copies[row.arm], said = copy_ad(like, source, new)
        except InputError as error:
            reasons.append(str(error))
            continue
        notes += said
        if new.headline and new.headline != row.title:
            notes.append(
                f"the headline “{row.title}” has a ' before it, so that no spreadsheet runs it. "
                "Take that out in the draft"
            )
    if copies.keys() - {ORIGINAL}:
        sheet.rows += copies.values()
        return list(dict.fromkeys(reasons)), list(dict.fromkeys(notes))
    return list(dict.fromkeys(reasons)), []


def _new_ad(row: ExportedFile, entries: AdEntries) -> NewAd:
    variant = entries.variants.get(row.arm)
    is_video = row.arm in entries.videos
    has_own_video = bool(variant and variant.video_hash not in (None, variant.source_hash))
    return NewAd(
        row.ad_name,
        headline=inert(variant.headline) if variant and variant.headline else None,
        picture=row.cover if is_video else row.file,
        video=row.file if has_own_video else None,
        of_a_video=is_video,
        is_square=has_ratio(row.width or 0, row.height or 1, "1:1"),
        tests_picture=any(v.creative_hash != v.source_hash for v in entries.variants.values()),
    )


def _check_undamaged(like: BulkSheet, row: Cells) -> None:
    for column, cell in zip(like.header, row, strict=True):
        if ROUNDED_ID.fullmatch(cell) or cell in SPREADSHEET_ERRORS:
            raise InputError(
                f'A spreadsheet has turned its "{column}" in {like.name} into "{cell}". '
                "Use the platform's export as it came."
            )


def _as_exported(cell: str, time_format: str) -> str:
    """A workbook holds a time as a number, and no longer as the platform wrote it."""
    if not STORED_TIME.fullmatch(cell):
        return cell
    try:
        return datetime.fromisoformat(cell).strftime(time_format).lower()
    except ValueError:
        return cell
