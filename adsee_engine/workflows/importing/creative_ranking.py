"""Import the CreativeRanking data set, prepared as in section 4.1 of the AdSEE paper.

Its lists have no header, and a line for each product, image and day. They are too long to hold,
so they are summed as they are read, and only the pairs that pass the filters reach the importer.
"""

import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from adsee_engine import tables
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.tables import Row, Table
from adsee_engine.tables.sources import open_sources
from adsee_engine.workflows.importing.run import ImportReport, import_ads
from adsee_engine.workflows.importing.sources import kind_of
from db.workspace import Workspace

COLUMNS = ("product", "image", "date", "impressions", "clicks")
LEAST_IMPRESSIONS, MOST_IMPRESSIONS = 100, 1000
FILTERS = {  # in the order that they are applied
    "too_few_impressions": f"under {LEAST_IMPRESSIONS} impressions",
    "too_many_impressions": f"over {MOST_IMPRESSIONS:,} impressions",
    "no_clicks": "no clicks",
    "no_image": "no image file",
}
MOST_PAIRS = 5_000_000
MOST_BAD_LINES = 1000
_LINES_AT_ONCE = 50_000
_TABLE = "CreativeRanking"


@dataclass(frozen=True)
class CreativeRankingReport(ImportReport):
    lines: int
    pairs: int  # of a product and an image
    dropped: dict[str, int]  # pairs, by filter


def import_creative_ranking(
    workspace: Workspace,
    folder: Path,
    options: ReadOptions | None = None,
    *,
    simulated: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> CreativeRankingReport:
    """Each pair of a product and an image becomes an ad, with the product as its category."""
    options, lists = options or ReadOptions(), _lists(folder)
    images = next(p for p in (folder / "images/images", folder / "images", folder) if p.is_dir())
    sums: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
    lines, left_out = 0, list[str]()
    for done, path in enumerate(lists):
        for table in _pieces(path):
            lines += _add_up(table, options, sums, left_out)
            if progress:
                progress(done, len(lists))

    dropped, kept, root = Counter(dict.fromkeys(FILTERS, 0)), [], images.resolve()
    for (product, image), (impressions, clicks) in sums.items():
        if failed := _failed_filter(impressions, clicks, root, image):
            dropped[failed] += 1
        else:
            kept.append((product, image))
    losses = ", ".join(f"{dropped[name]:,} with {words}" for name, words in FILTERS.items())
    account = (
        f"{', '.join(path.name for path in lists)}: summed {lines:,} lines into {len(sums):,} "
        f"pairs of a product and an image. Dropped {losses}. Kept {len(kept):,}."
    )
    if not kept:
        raise InputError(" ".join(["Nothing could be imported.", account, *left_out[:3]]))

    with tempfile.TemporaryDirectory(prefix="adsee-") as scratch:
        # Through this link each row leads to its own file, and never to one with a similar name.
        Path(scratch, "images").symlink_to(root, target_is_directory=True)
        summed = Path(scratch, _TABLE)
        with summed.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("ad_id", "image", "category", "impressions", "clicks"))
            writer.writerows((f"{p} / {i}", f"images/{i}", p, *sums[p, i]) for p, i in kept)
        paths = [summed, *(root / image for _, image in kept)]
        report = import_ads(
            workspace,
            paths,
            replace(options, columns={}),
            simulated=simulated,
            dry_run=dry_run,
            progress=progress,
        )
    notes = [account, *(note for note in report.notes if not note.startswith(f"{_TABLE}: read"))]
    report = replace(report, notes=notes, left_out=left_out + report.left_out)
    return CreativeRankingReport(**vars(report), lines=lines, pairs=len(sums), dropped={**dropped})


def _lists(folder: Path) -> list[Path]:
    """Training, validation and test lists are joined, as the paper makes a split of its own."""
    for place in (folder / "list", folder / "data", folder):
        if found := sorted(place.glob("[!.]*_data_list.txt")):
            return found
    raise InputError(
        f"{folder} has no list such as list/train_data_list.txt. "
        "Unpack CreativeRanking's list.zip and images.zip into one folder, and name that folder."
    )


def _pieces(path: Path) -> Iterator[Table]:
    with open_sources(path) as (source, *_):
        filled = (row for row in source.lines if any(row.cells))
        while rows := list(islice(filled, _LINES_AT_ONCE)):
            yield Table(path, None, COLUMNS, rows, source.separator)


def _add_up(
    table: Table,
    options: ReadOptions,
    sums: dict[tuple[str, str], list[int]],
    left_out: list[str],
) -> int:
    """Add a piece of a list to `sums`, and return how many of its lines could be read."""
    width, read = len(COLUMNS), 0
    whole = replace(table, rows=[row for row in table.rows if len(row.cells) >= width])
    product = tables.id_reader(whole, "product")
    shown, clicked = (_count(whole, column, options) for column in COLUMNS[3:])
    for row in table.rows:
        try:
            if len(row.cells) < width or any(row.cells[width:]) or not all(row.cells[:2]):
                raise InputError(f"{table.where(row)} does not hold just: {', '.join(COLUMNS)}.")
            pair, impressions, clicks = (product(row), row.cells[1]), shown(row), clicked(row)
        except InputError as error:
            left_out.append(str(error))
            continue
        sums[pair][0] += impressions
        sums[pair][1] += clicks
        read += 1
    if len(left_out) > MOST_BAD_LINES:
        raise InputError(f"Over {MOST_BAD_LINES:,} lines cannot be read. The first: {left_out[0]}")
    if len(sums) > MOST_PAIRS:
        raise InputError(
            f"These lists hold over {MOST_PAIRS:,} pairs of a product and an image. "
            "Import one list at a time."
        )
    return read


def _count(table: Table, column: str, options: ReadOptions) -> Callable[[Row], int]:
    read_count = tables.count_reader(table, column, decimal_mark=options.decimal_mark)

    def read(row: Row) -> int:
        if (count := read_count(row)) is None:
            raise InputError(f"{table.where(row)} has no number of {column}.")
        return count

    return read


def _failed_filter(impressions: int, clicks: int, images: Path, name: str) -> str | None:
    if impressions < LEAST_IMPRESSIONS:
        return "too_few_impressions"
    if impressions > MOST_IMPRESSIONS:
        return "too_many_impressions"
    if not clicks:
        return "no_clicks"
    try:
        path = (images / name).resolve()
        found = path.is_relative_to(images) and path.is_file()
    except (OSError, ValueError, RuntimeError):  # no file could have such a name
        found = False
    return None if found and kind_of(path, named=False) == "creative" else "no_image"
