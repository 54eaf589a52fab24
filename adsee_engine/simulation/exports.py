"""Write a made-up account's counts as the platforms export them."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from adsee_engine.platforms.column_names import listings
from adsee_engine.simulation.account import Account, Cell, Figures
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
class Layout:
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
    account: Account, cells: Mapping[Cell, Figures], days: Period, layout: Layout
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
        | _figures(Figures(*total), layout)
        for (ad, start, parts), total in sums.items()
    ]
    if layout.has_total:
        rows.append(_figures(Figures(*map(sum, zip(*sums.values(), strict=True))), layout))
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


def _when(start: date, days: Period, layout: Layout) -> dict[str, str]:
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


def _labels(account: Account, number: int, layout: Layout) -> dict[str, str]:
    ad = account.ads[number]
    names = {"campaign": ad.campaign, "ad_group": ad.ad_group, "ad_name": ad.name, "arm": ad.arm}
    return names | ({"ad_id": ad.id} if layout.has_ids else {})


def _figures(figures: Figures, layout: Layout) -> dict[str, str]:
    written = {"impressions": f"{figures.impressions:,}", "clicks": str(figures.clicks)}
    if layout.has_money:
        written |= {"spend": f"{figures.cents / 100:,.2f}", "conversions": str(figures.conversions)}
    marks = str.maketrans(",.", ".," if layout.decimal_comma else ",.")
    return {meaning: figure.translate(marks) for meaning, figure in written.items()}
