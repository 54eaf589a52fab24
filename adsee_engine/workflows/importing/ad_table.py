"""The ads that a table describes: which rows are one ad, and which version each row counts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adsee_engine.counts import breakdowns
from adsee_engine.counts.breakdowns import PROVENANCE
from adsee_engine.counts.columns import DERIVED, Columns, find_columns
from adsee_engine.counts.count import LABEL_FIELDS, VIEWS, Count, by_field, from_fields
from adsee_engine.counts.days import NO_DAY
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import PERIOD_ROLES, ReadOptions
from adsee_engine.counts.repeats import without_repeats
from adsee_engine.counts.report import NOT_A_KIND, Report, read_report
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Row, Table, candidate_columns
from adsee_engine.tables.coded import code_table
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.table import list_lines
from adsee_engine.workflows.importing.matching import without_suffix
from db.queries.importing import AdDetails

NAMING_ROLES = ("ad_id", "ad_name", "image", "asset", "title")
ROLES = (
    *NAMING_ROLES,
    *("category", "advertiser", "campaign", "ad_group", "audience", "placement"),
    *PERIOD_ROLES,
    *("impressions", "clicks", "spend", "currency", "conversions", "revenue", "reach"),
    *VIEWS,
    "video_plays",
)
CUT_ID = re.compile(r"\d{15}00+")  # a spreadsheet keeps fifteen digits
PLATFORM_ID_DIGITS = 7  # shorter ids are row numbers, which two advertisers may both use
_BETWEEN = "\x1f"


class TableAd(NamedTuple):
    """One picture and headline of one of the table's ads."""

    details: AdDetails  # its ad_id is the platform's id, or else made of its names
    owner: str  # the advertiser, where that id alone does not say whose ad it is
    suffix: str  # what tells it from the other versions of that ad in this table
    row: Row  # its first


@dataclass(frozen=True)
class AdTable:
    table: Table
    columns: Columns
    ads: list[TableAd]
    load: Load  # each count's `version` is its ad's place in `ads`
    left_out: list[str]
    images: dict[str, Path] = field(default_factory=dict)  # the file that each image cell names

    def counts_under(self, ads: Sequence[AdDetails]) -> list[Count]:
        """`ads` has the library's ad for each of the table's."""
        ids = {str(place): (ad.family, ad.ad_id) for place, ad in enumerate(ads)}
        fields = by_field(self.load.counts)
        for at, name in enumerate(("ad_id", "version")):
            fields[name] = [ids[count.version][at] for count in self.load.counts]
        return from_fields(fields)


def read_ads(table: Table, options: ReadOptions) -> AdTable:
    """A row that cannot be read is left out with its reason. An ambiguous table raises."""
    _check_naming(table, options)
    columns = find_columns(table, ROLES, options, events=False)
    others = breakdowns.label_columns(table, columns)
    report = read_report(
        table, code_table(table, [*columns.used, *others]), columns, options, of_ads=True
    )
    report = without_repeats(_without_unfit_rows(report), options)

    family = _families(report)
    suffix = _versions(report, family)
    parts = _own_parts(report, family)
    found = breakdowns.find_breakdown(report, [family, suffix, *parts.values()], others)
    parts = found.parts | parts
    suffix = _with_namesakes(report, family, suffix, parts, found.splitting)
    numbers, examples = report.numbered([family, suffix], by_period=False)

    summed_over = found.summed_over
    kept = (name for name in others if name not in summed_over and not PROVENANCE.search(name))
    described = {name: report.labels[name] for name in kept}
    described |= _own_figures(report, others, numbers, examples)
    ads = _ads(report, numbers, family[examples].texts(), suffix[examples].texts(), described)
    counts = report.counts(parts, version=Labels.of(list(map(str, range(len(ads)))), numbers))
    account = report.account(summed_over=summed_over, kept={"Kept as details": list(described)})
    load = report.as_load(
        [count for count in counts if any(count[LABEL_FIELDS:])], account, options
    )
    return AdTable(table, columns, ads, load, list(report.left_out))


def _check_naming(table: Table, options: ReadOptions) -> None:
    for role in NAMING_ROLES:
        found = [name for name in candidate_columns(table, role) if table.is_filled(name)]
        if options.chosen.get(role, found):
            return
    question = (
        f"{table.name} has no column with a usual name for the id or name that tells its ads apart."
    )
    raise ChoiceNeededError(question, option="ad_id", choices=table.columns)


def _without_unfit_rows(report: Report) -> Report:
    def where(rows: np.ndarray) -> str:
        return f"{report.table.name}, {list_lines(report.lines[rows].tolist())}"

    family, shown = _families(report), report.figures["impressions"]
    nameless = family.equals("")
    reasons = [
        f"{where(np.array([at]))} has no id or name for its ad." for at in np.flatnonzero(nameless)
    ]
    is_dated = np.bincount(family.codes, report.first_day != NO_DAY, len(family.names)) > 0
    undated = (report.first_day == NO_DAY) & is_dated[family.codes] & (shown > 0) & ~nameless
    if undated.any():
        reasons.append(f"{where(undated)}: there is no date, where the ad's other rows have one.")
    # Platforms do report more clicks than impressions on a single row, so sums are judged.
    shown_to = [report.label(role) for role in ("audience", "placement")]
    numbers, examples = report.numbered([family, *shown_to], by_period=False)
    unfit = nameless | undated
    excess = np.bincount(numbers, (report.figures["clicks"] - shown) * ~unfit, len(examples))
    for number in np.flatnonzero(excess > 0):
        ad_id, _ = _id_and_owner(family.names[family.codes[examples[number]]])
        reasons.append(
            f'{where(numbers == number)}: ad "{ad_id}" has more clicks than impressions.'
        )
    return replace(report[~(unfit | (excess > 0)[numbers])], left_out=[*report.left_out, *reasons])


def _own_figures(
    report: Report, others: Sequence[str], numbers: np.ndarray, examples: np.ndarray
) -> dict[str, Labels]:
    """Columns of numbers that describe an ad, such as a price: the same in all of its rows."""
    table, roles = report.table, report.columns.roles
    if len(examples) == len(report) and "impressions" in roles and "image" not in roles:
        return {}  # in a platform's report with a row for each ad, they are results
    rows = {row.line: row for row in table.rows}
    kept = [rows[line] for line in report.lines.tolist()]
    found = {}
    for at, name in enumerate(table.columns):
        if name in (*report.columns.used, *others) or table.distinct(name) <= {"", "0"}:
            continue
        if meaning_of(name) in (None, "description") and not DERIVED.search(name):
            own = [kept[example].cells[at] for example in examples.tolist()]
            if all(row.cells[at] == own[n] for row, n in zip(kept, numbers.tolist(), strict=True)):
                found[name] = Labels.of(own, numbers)
    return found


def _ads(
    report: Report,
    numbers: np.ndarray,
    families: Sequence[str],
    suffixes: Sequence[str],
    described: Mapping[str, Labels],
) -> list[TableAd]:
    """Each is described by its latest row that says anything, and then by its first."""
    order = np.lexsort((-np.arange(len(report)), report.last_day))

    def latest(labels: Labels) -> list[str | None]:
        filled = order[~labels.equals("")[order]]
        codes = np.full(len(families), len(labels.names))
        codes[numbers[filled]] = labels.codes[filled]
        return np.array([*labels.names, None], dtype=object)[codes].tolist()

    roles = {"name": "ad_name", "asset": _picture_role(report)}
    roles |= {role: role for role in ("title", "category", "advertiser", "campaign", "ad_group")}
    fields = {name: latest(report.label(role)) for name, role in roles.items()}
    own = {name: latest(labels) for name, labels in described.items()}
    first_lines = np.full(len(families), report.lines.max(initial=0))
    np.minimum.at(first_lines, numbers, report.lines)
    has_ids, ads = _has_ids(report), []
    for at, (family, suffix) in enumerate(zip(families, suffixes, strict=True)):
        ad_id, owner = _id_and_owner(family)
        details = {name: values[at] for name, values in own.items() if values[at]}
        ad = AdDetails(
            ad_id,
            platform_id=ad_id if has_ids and not CUT_ID.fullmatch(ad_id) else None,
            details=json.dumps(details, ensure_ascii=False) if details else None,
            **{name: values[at] for name, values in fields.items()},  # type: ignore[arg-type]
        )
        ads.append(TableAd(ad, owner, suffix, Row(int(first_lines[at]), ())))
    return ads


def _picture_role(report: Report) -> str:
    return "image" if "image" in report.columns.roles else "asset"


def _has_ids(report: Report) -> bool:
    """A column that was chosen as the id may hold names, and those can change."""
    column = report.columns.roles.get("ad_id")
    return column is not None and (
        names_an_id(column) or all(name.isdecimal() for name in report.label("ad_id").names if name)
    )


def own_name(name: str | None, picture: str | None, title: str | None) -> str:
    """An ad with no name goes by its picture and headline."""
    return name or " / ".join(filter(None, [without_suffix(picture or ""), title]))


def _families(report: Report) -> Labels:
    """Each row's ad, to be `_id_and_owner`; "" where the row names none."""

    def by_id(ad_id: str, advertiser: str) -> str:
        is_long = sum(map(str.isdigit, ad_id)) >= PLATFORM_ID_DIGITS
        return ad_id and f"{ad_id}{_BETWEEN}{'' if is_long else advertiser}"

    def by_names(advertiser: str, campaign: str, group: str, *own: str) -> str:
        ad_id = " / ".join(filter(None, [campaign, group, own_name(*own)]))
        return own_name(*own) and f"{ad_id}{_BETWEEN}{advertiser}"

    if "ad_id" in report.columns.roles:
        return report.combined([report.label("ad_id"), report.label("advertiser")], by_id)
    group_ids = [each for name, each in report.labels.items() if meaning_of(name) == "ad_group_id"]
    roles = ("advertiser", "campaign", "ad_group", "ad_name", _picture_role(report), "title")
    labels = [
        group_ids[0] if role == "ad_group" and group_ids else report.label(role) for role in roles
    ]
    return report.combined(labels, by_names)


def _id_and_owner(family: str) -> tuple[str, str]:
    """The ad's id, and its advertiser if that is needed to tell it from others."""
    ad_id, _, owner = family.rpartition(_BETWEEN)
    return ad_id, owner


def _versions(report: Report, family: Labels) -> Labels:
    """A platform's ad can rotate several pictures or headlines, each with counts of its own."""
    picture = _where_several(report, [family], report.label(_picture_role(report)), "")
    title = _where_several(report, [family, picture], report.label("title"), "")
    return report.combined(
        [picture, title], lambda *own: "".join(f" / {each}" for each in own if each)
    )


def _own_parts(report: Report, family: Labels) -> dict[str, Labels]:
    """By kind. An ad's one ad set is not among them, so that renaming it changes no key."""
    roles = report.columns.roles
    parts = {role: report.label(role) for role in ("audience", "placement") if role in roles}
    picture = report.label(_picture_role(report))
    if "image" in roles:
        parts["asset"] = _where_several(report, [family], picture, NOT_A_KIND)
    elif "asset" in roles:
        parts["asset"] = picture
    for role, keys in (("title", [family, picture]), ("ad_group", [family])):
        parts[role] = _where_several(report, keys, report.label(role), NOT_A_KIND)
    return {kind: labels for kind, labels in parts.items() if labels.present() != [NOT_A_KIND]}


def _with_namesakes(
    report: Report,
    family: Labels,
    suffix: Labels,
    parts: Mapping[str, Labels],
    splitting: Sequence[str],
) -> Labels:
    """With no ids, two rows for one name and period are two ads, as a copy of an ad is.

    They are told apart by their status, or in a report of one period by their order.
    """
    if "ad_id" in report.columns.roles or "ad_name" not in report.columns.roles or not len(report):
        return suffix
    ads, _ = report.numbered([family, suffix], by_period=False)
    statuses = [report.labels[name] for name in splitting if meaning_of(name) == "status"]
    if statuses:
        twins, _ = report.numbered([family, suffix, *statuses], by_period=False)
    elif not splitting and len(report.numbered(list(parts.values()))[1]) == 1:
        twins = np.arange(len(report))
    else:
        return suffix
    rank: dict[int, dict[int, int]] = {}
    marks = []
    for ad, twin in zip(ads.tolist(), twins.tolist(), strict=True):
        number = rank.setdefault(ad, {}).setdefault(twin, len(rank[ad]) + 1)
        marks.append(f" ({number})" if number > 1 else "")
    return report.combined([suffix, Labels.of(marks)], str.__add__)


def _where_several(report: Report, keys: Sequence[Labels], values: Labels, other: str) -> Labels:
    """`values` in the rows whose key has several of them, and `other` elsewhere."""
    numbers, _ = report.numbered(keys, by_period=False)
    _, pairs = report.numbered([*keys, values], by_period=False)
    filled = pairs[~values.equals("")[pairs]]
    has_several = np.bincount(numbers[filled], minlength=len(report))[numbers] > 1
    codes = np.where(has_several, values.codes.astype(np.int64), len(values.names))
    return Labels.of([*values.names, other], codes)
