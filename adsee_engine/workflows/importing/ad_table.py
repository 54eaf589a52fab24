"""Turn a table's rows into ads and their counts, summing the rows of a breakdown."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

from adsee_engine import tables
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Row, Table
from adsee_engine.tables.dates import holds_ranges
from adsee_engine.tables.table import list_lines
from adsee_engine.workflows.importing.matching import without_suffix
from db.queries.importing import AdDetails, Counts

# What a column can hold, and its name on screen.
ROLES = {
    "ad_id": "Ad id",
    "ad_name": "Ad name",
    "image": "Image file",
    "asset": "Asset name",
    "title": "Title",
    "category": "Category",
    "advertiser": "Advertiser",
    "campaign": "Campaign",
    "ad_group": "Ad group or set",
    "audience": "Audience",
    "placement": "Placement",
    "impressions": "Impressions",
    "clicks": "Clicks",
    "date": "Date",
    "week": "Week",
    "period_start": "Period start",
    "period_end": "Period end",
}
NAMING_ROLES = ("ad_id", "ad_name", "image", "asset", "title")


@dataclass(frozen=True)
class ImportOptions:
    columns: Mapping[str, str | None] = field(default_factory=dict)  # by role; "" for none
    sheet: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    simulated: bool = False
    replace_counts: bool = False

    def answering(self, option: str, choice: str) -> "ImportOptions":
        """With the answer to a `ChoiceNeededError`, or a column for a role."""
        change: Any = {"columns": {**self.columns, option: choice}}
        return replace(self, **(change if option in ROLES else {option: choice}))


@dataclass(frozen=True)
class AdTable:
    table: Table
    columns: dict[str, str]
    ads: dict[str, AdDetails]
    first_rows: dict[str, Row]  # by ad id
    counts: list[Counts]
    left_out: list[str]

    def under_stored_ids(self, stored: Mapping[str, AdDetails]) -> "AdTable":
        """An ad may rotate assets in one export and not in another. Each keeps the id it has."""
        if "asset" not in self.columns or "image" in self.columns:
            return self
        ids = {ad_id: _stored_id(ad, stored) for ad_id, ad in self.ads.items()}
        ids = {own: own if other in ids else other for own, other in ids.items()}
        return replace(
            self,
            ads={ids[own]: replace(ad, ad_id=ids[own]) for own, ad in self.ads.items()},
            first_rows={ids[own]: row for own, row in self.first_rows.items()},
            counts=[counts._replace(ad_id=ids[counts.ad_id]) for counts in self.counts],
        )


class _Line(NamedTuple):
    row: Row
    ad: AdDetails
    counts: Counts | None


def read_ads(table: Table, options: ImportOptions) -> AdTable:
    """A row that cannot be read is left out with its reason. An ambiguous table raises."""
    columns = tables.match_columns(table, ROLES, chosen=options.columns)
    _check_columns(table, columns)
    if "period_end" in columns and "week" in columns and holds_ranges(table, columns["week"]):
        del columns["week"]  # it only repeats the period
    read_line = _line_reader(table, columns, options)
    lines, left_out = [], []
    for row in table.rows:
        try:
            lines.append(read_line(row))
        except ChoiceNeededError:
            raise
        except InputError as error:
            left_out.append(str(error))
    if "asset" in columns and "image" not in columns:
        lines = _one_ad_per_asset(lines)
    lines = _without_impossible_rates(table, _without_clashes(table, lines, left_out), left_out)
    ads: dict[str, AdDetails] = {}
    first_rows: dict[str, Row] = {}
    for row, ad, _ in lines:
        ads[ad.ad_id] = ads[ad.ad_id].filled_from(ad) if ad.ad_id in ads else ad
        first_rows.setdefault(ad.ad_id, row)
    return AdTable(table, columns, ads, first_rows, _summed(lines), left_out)


def _check_columns(table: Table, columns: Mapping[str, str]) -> None:
    if not any(role in columns for role in NAMING_ROLES):
        question = f"{table.name} has no column that tells its ads apart."
        raise ChoiceNeededError(question, option="ad_id", choices=table.columns)
    for role, other in (("clicks", "impressions"), ("impressions", "clicks")):
        if other in columns and role not in columns:
            question = f"{table.name} has {other}, but no column was recognised as {role}."
            raise ChoiceNeededError(question, option=role, choices=table.columns)


def _line_reader(
    table: Table, columns: Mapping[str, str], options: ImportOptions
) -> Callable[[Row], _Line]:
    count = partial(tables.count_reader, decimal_mark=options.decimal_mark)
    day = partial(tables.date_reader, date_order=options.date_order)
    kinds: dict[str, Any] = {"ad_id": tables.id_reader, "impressions": count, "clicks": count}
    kinds |= dict.fromkeys(("date", "week", "period_start", "period_end"), day)
    readers = {role: kinds.get(role, tables.text_reader)(table, c) for role, c in columns.items()}
    window = tables.title_window(table, date_order=options.date_order)

    def read(row: Row) -> _Line:
        cell = {role: value for role, reader in readers.items() if (value := reader(row)) != ""}
        ad = AdDetails(
            ad_id=cell.get("ad_id", "") if "ad_id" in columns else _made_up_id(cell),
            name=cell.get("ad_name"),
            asset=cell.get("image") or cell.get("asset"),
            **{role: cell.get(role) for role in ("title", "category", "advertiser", "campaign")},
        )
        if not ad.ad_id:
            raise InputError(f"{table.where(row)} has no id or name for its ad.")
        impressions, clicks = cell.get("impressions"), cell.get("clicks")
        if clicks and impressions is None:
            raise InputError(f"{table.where(row)} has clicks, but no number of impressions.")
        if not impressions and not clicks:
            return _Line(row, ad, None)
        first, last = _period(cell) or window or (None, None)
        # An ad set is how platforms target, so it stands in for an unnamed audience.
        shown_to = (cell.get("audience") or cell.get("ad_group"), cell.get("placement"))
        return _Line(
            row, ad, Counts(ad.ad_id, first, last, *shown_to, impressions or 0, clicks or 0)
        )

    return read


def _made_up_id(cell: Mapping[str, Any]) -> str:
    picture = without_suffix(cell.get("image") or cell.get("asset") or "")
    own = [cell["ad_name"]] if "ad_name" in cell else [picture, cell.get("title")]
    parts = [cell.get("campaign"), cell.get("ad_group"), *own] if any(own) else []
    return " / ".join(filter(None, parts))


def _period(cell: Mapping[str, Any]) -> tuple[date, date] | None:
    if day := cell.get("date"):
        return day, day
    if week := cell.get("week"):
        return week, week + timedelta(days=6)
    start = cell.get("period_start")
    return (start, cell.get("period_end") or start) if start else None


def _one_ad_per_asset(lines: list[_Line]) -> list[_Line]:
    """A platform's ad can rotate several pictures, each with counts of its own."""
    assets = defaultdict(set)
    for line in lines:
        assets[line.ad.ad_id].add(line.ad.asset)

    def split(row: Row, ad: AdDetails, counts: Counts | None) -> _Line:
        if ad.asset and len(assets[ad.ad_id] - {None}) > 1:
            ad = replace(ad, ad_id=f"{ad.ad_id} / {ad.asset}")
        return _Line(row, ad, counts and counts._replace(ad_id=ad.ad_id))

    return [split(*line) for line in lines]


def _stored_id(ad: AdDetails, stored: Mapping[str, AdDetails]) -> str:
    alone = ad.ad_id.removesuffix(f" / {ad.asset}")
    spellings = (each for each in (f"{alone} / {ad.asset}", alone) if each in stored)
    return next((each for each in spellings if stored[each].asset == ad.asset), ad.ad_id)


def _without_clashes(table: Table, lines: list[_Line], left_out: list[str]) -> list[_Line]:
    images: dict[str, str] = {}
    kept = []
    for line in lines:
        if line.ad.asset and images.setdefault(line.ad.ad_id, line.ad.asset) != line.ad.asset:
            left_out.append(
                f'{table.where(line.row)}: ad "{line.ad.ad_id}" already has the image '
                f'"{images[line.ad.ad_id]}". Give each picture an id of its own.'
            )
        else:
            kept.append(line)
    return kept


def _without_impossible_rates(table: Table, lines: list[_Line], left_out: list[str]) -> list[_Line]:
    """Platforms do report more clicks than impressions on a single row, so sums are judged."""
    groups = defaultdict(list)
    for row, _, counts in lines:
        if counts:
            groups[counts.ad_id, counts.audience, counts.placement].append((row, counts))
    dropped: set[Row] = set()
    for (ad_id, *_), group in groups.items():
        if sum(counts.clicks - counts.impressions for _, counts in group) > 0:
            where = f"{table.name}, {list_lines([row.line for row, _ in group])}"
            left_out.append(f'{where}: ad "{ad_id}" has more clicks than impressions.')
            dropped.update(row for row, _ in group)
    return [line for line in lines if line.row not in dropped]


def _summed(lines: list[_Line]) -> list[Counts]:
    sums: dict[Counts, Counts] = {}
    for counts in (line.counts for line in lines if line.counts):
        key = counts._replace(impressions=0, clicks=0)
        so_far = sums.get(key, key)
        sums[key] = so_far._replace(
            impressions=so_far.impressions + counts.impressions,
            clicks=so_far.clicks + counts.clicks,
        )
    return list(sums.values())
