"""A made-up account's exports, as the platforms write them and as someone might load them."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from random import Random

from adsee_engine.platforms.column_names import listings
from adsee_engine.simulation.account import AGES, FIRST_DAY, PLACEMENTS, Account, Cell, TrueFigures
from adsee_engine.tables import Period

_MEANINGS = "ad_id campaign ad_group ad_name placement age day impressions clicks spend conversions"
_FINNISH = (
    "Mainoksen tunnus,Kampanja,Mainosjoukko,Mainoksen nimi,Sijoittelu,Ikä,Päivä,Näyttökerrat,"
    "Napsautukset,Käytetty summa,Konversiot,Viikko,Kuukausi,Raportointi alkaa,Raportointi päättyy"
)
_PERIODS = {
    "week": "Week",
    "month": "Month",
    "period_start": "Period start",
    "period_end": "Period end",
}
UNLISTED = ("meta", "fi")  # a language that is in no list
EXPORTS = 4
GRAINS = ("day", "day", "week", "month", "whole")


@cache
def headers() -> dict[tuple[str, str], dict[str, str]]:
    """For each platform and language that has all of them, a name for each meaning."""
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for each in listings():
        meaning = {"link_clicks": "clicks"}.get(each.meaning, each.meaning)
        found[each.platform, each.language].setdefault(meaning, each.name)
    usual = {"placement": "Placement", "age": "Age", "day": "Date", "conversions": "Conversions"}
    named = {key: _PERIODS | usual | {"ad_name": "Ad name"} | names for key, names in found.items()}
    whole = {key: names for key, names in named.items() if names.keys() >= set(_MEANINGS.split())}
    return whole | {
        UNLISTED: dict(zip([*_MEANINGS.split(), *_PERIODS], _FINNISH.split(","), strict=True))
    }


@dataclass(frozen=True)
class ExportStyle:
    """The choices that a person makes in a platform's report builder."""

    language: tuple[str, str] = ("meta", "en")
    grain: str = "day"  # or week, month, or whole: one row for the whole range
    range_in: str = "title"  # or columns
    breakdowns: tuple[str, ...] = ()  # placement, age
    has_ids: bool = True
    has_money: bool = True
    has_total: bool = False
    decimal_comma: bool = False


def export_text(
    account: Account, cells: Mapping[Cell, TrueFigures], days: Period, layout: ExportStyle
) -> str:
    sums: dict[tuple[int, date, tuple[str, ...]], list[int]] = defaultdict(lambda: [0] * 4)
    for cell, figures in cells.items():
        parts = tuple(getattr(cell, kind) for kind in layout.breakdowns)
        total = sums[cell.ad, _start(cell.day, layout.grain, days), parts]
        total[:] = map(sum, zip(total, figures, strict=True))
    rows = [
        _when(start, days, layout)
        | _labels(account, ad, layout)
        | dict(zip(layout.breakdowns, parts, strict=True))
        | _figures(TrueFigures(*total), layout)
        for (ad, start, parts), total in sums.items()
    ]
    if layout.has_total:
        rows.append(_figures(TrueFigures(*map(sum, zip(*sums.values(), strict=True))), layout))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if layout.decimal_comma else ",")
    if layout.range_in == "title":
        writer.writerows(
            [["Ad report"], [f"{days.first_day:%B %d, %Y} - {days.last_day:%B %d, %Y}"]]
        )
    names = headers()[layout.language] | {"arm": "Variant"}
    writer.writerow([names[meaning] + " (EUR)" * (meaning == "spend") for meaning in rows[0]])
    writer.writerows([row.get(meaning, "") for meaning in rows[0]] for row in rows)
    return text.getvalue()


def _start(day: date, grain: str, days: Period) -> date:
    """A week is named by its Monday and a month by its first, even before the report's range."""
    monday = day - timedelta(days=day.weekday())
    return {"day": day, "week": monday, "month": day.replace(day=1), "whole": days.first_day}[grain]


def _when(start: date, days: Period, layout: ExportStyle) -> dict[str, str]:
    if layout.grain == "day":
        return {"day": str(start)}
    if layout.range_in == "title":
        return {} if layout.grain == "whole" else {layout.grain: f"{start:%Y-%m-%d}"}
    last = (
        days.last_day if layout.grain == "whole" else Period.starting(start, layout.grain).last_day
    )
    return {
        "period_start": str(max(start, days.first_day)),
        "period_end": str(min(last, days.last_day)),
    }


def _labels(account: Account, number: int, layout: ExportStyle) -> dict[str, str]:
    ad = account.ads[number]
    names = {"campaign": ad.campaign, "ad_group": ad.ad_group, "ad_name": ad.name, "arm": ad.arm}
    return names | ({"ad_id": ad.id} if layout.has_ids else {})


def _figures(figures: TrueFigures, layout: ExportStyle) -> dict[str, str]:
    written = {"impressions": f"{figures.impressions:,}", "clicks": str(figures.clicks)}
    if layout.has_money:
        written |= {"spend": f"{figures.cents / 100:,.2f}", "conversions": str(figures.conversions)}
    marks = str.maketrans(",.", ".," if layout.decimal_comma else ",.")
    return {meaning: figure.translate(marks) for meaning, figure in written.items()}


@dataclass(frozen=True)
class SimulatedExport:
    text: str
    layout: ExportStyle
    covered: dict[Cell, TrueFigures]  # the traffic that it speaks for, as it then stood


def plain_run(random: Random) -> Iterator[SimulatedExport]:
    """One saved report, exported again and again: for the next days, or for all days so far."""
    account, layout = Account(random), _any_layout(random)
    if layout.language == UNLISTED:
        layout = replace(layout, language=("google", "de"))
    manner = random.choice(["consecutive", "cumulative", *["rolling"] * (layout.grain == "day")])
    first = last = FIRST_DAY + timedelta(days=random.randrange(10))
    for number in range(EXPORTS):
        if number and manner != "cumulative":
            first = last + timedelta(days=1 if manner == "consecutive" else -random.randrange(5))
        last += timedelta(days=random.randint(1, 20))
        # The last day is either yesterday, or today and not yet over.
        today = last + timedelta(days=manner == "consecutive" or random.random() < 0.5)
        shown = account.shown_on(today, random.uniform(0.1, 0.9))
        if covered := {cell: shown[cell] for cell in shown if first <= cell.day <= last}:
            yield SimulatedExport(
                export_text(account, covered, Period(first, last), layout), layout, covered
            )


def awkward_run(random: Random) -> Iterator[SimulatedExport]:
    """Any range, and between exports any change of layout, language, filter and names."""
    account, layout = Account(random), _any_layout(random)
    today = FIRST_DAY + timedelta(days=random.randint(7, 30))
    earlier: list[Period] = []
    for _ in range(EXPORTS):
        days = _any_range(random, today, earlier)
        shown = account.shown_on(today, random.uniform(0.1, 0.9))
        covered = {
            cell: shown[cell] for cell in shown if days.first_day <= cell.day <= days.last_day
        }
        written = layout
        if random.random() < 0.25:
            covered, written = _filtered(random, account, covered, layout)
        if covered:
            yield SimulatedExport(export_text(account, covered, days, written), written, covered)
            earlier.append(days)
        today += timedelta(days=random.randint(1, 15))
        for _ in range(random.choice([0, 0, 1, 2])):
            account.rename_something()
        other = vars(_any_layout(random))
        layout = replace(layout, **{name: other[name] for name in other if random.random() < 0.25})


def _any_layout(random: Random) -> ExportStyle:
    return ExportStyle(
        language=UNLISTED if random.random() < 0.08 else random.choice(sorted(headers())),
        grain=random.choice(GRAINS),
        range_in=random.choice(["title", "columns"]),
        breakdowns=random.choice([(), (), ("placement",), ("age",), ("placement", "age")]),
        has_ids=random.random() < 0.5,
        has_money=random.random() < 0.8,
        has_total=random.random() < 0.3,
        decimal_comma=random.random() < 0.3,
    )


def _any_range(random: Random, today: date, earlier: list[Period]) -> Period:
    last = today - timedelta(days=random.choice([0, 1]))
    firsts = [FIRST_DAY, last - timedelta(days=random.choice([6, 13, 29])), last.replace(day=1)]
    if earlier and random.random() < 0.2:
        return random.choice(earlier)
    firsts += [earlier[-1].last_day + timedelta(days=gap) for gap in (0, 1) if earlier]
    return Period(min(max(random.choice(firsts), FIRST_DAY), last), last)


def _filtered(
    random: Random, account: Account, covered: dict[Cell, TrueFigures], layout: ExportStyle
) -> tuple[dict[Cell, TrueFigures], ExportStyle]:
    """To one campaign, or to some placements or ages, whose column the export then has."""
    kind = random.choice(["campaign", "placement", "age"])
    if kind == "campaign":
        campaign = random.choice(account.ads).campaign
        return {c: f for c, f in covered.items() if account.ads[c.ad].campaign == campaign}, layout
    values = PLACEMENTS if kind == "placement" else AGES
    kept = random.sample(values, random.randint(1, len(values) - 1))
    breakdowns = tuple(dict.fromkeys([*layout.breakdowns, kind]))
    return {c: f for c, f in covered.items() if getattr(c, kind) in kept}, replace(
        layout, breakdowns=breakdowns
    )
