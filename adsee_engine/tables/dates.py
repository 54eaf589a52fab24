"""Days, from the many ways of writing dates and times. A time counts on the day as written."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

from adsee_engine.tables.table import ChoiceNeededError

ENGLISH = "january february march april may june july august september october november december"
# Where two languages share a name, the earlier decides.
LANGUAGES = ("es", "pt", "de", "fr", "it", "nl", "sv", "da", "nb", "fi", "pl", "tr", "ru", "id")
CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
DATE_ORDERS = ("day-first", "month-first")
YEAR_FIRST = re.compile(r"(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[日일]?\.?(?:[ T(（|].*)?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,? .*)?")
NUMERIC = re.compile(r"(\d+)(?:\.\d+)?")
UNIX_TIME = re.compile(r"\d{10}(\d{3}){0,3}(\.\d+)?")
TIME_OF_DAY = re.compile(r",? \d\d?:\d\d.*")
WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)", re.IGNORECASE)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WORD = r"[^\W\d_]{3,12}"
NAMED_MONTH = re.compile(rf"(\d\d?)(?:\.|º|er)?[ -](?:de )?({WORD})\.?,?[ -](?:de )?(\d{{4}})")
ANY_DATE = (
    r"\d{4}[-/.年년] ?\d\d?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|{WORD}\.? \d\d?, \d{{4}}|\d\d?(?:\.|º|er)? (?:de )?{WORD}\.?,? (?:de )?\d{{4}}"
)
RANGE = re.compile(rf"({ANY_DATE})[^\d\n]{{1,8}}?({ANY_DATE})")
DAY_NUMBER = re.compile(r"(?:day )?\d{1,3}(?:\.0)?", re.IGNORECASE)
DAY_ZERO = date(1900, 1, 1)
SPREADSHEET_EPOCH = date(1899, 12, 30)
EARLIEST_YEAR, LATEST_YEAR = 1990, 2100


def month_number(name: str) -> int | None:
    """
    >>> month_number("Sept"), month_number("julio"), month_number("März"), month_number("Sale")
    (9, 7, 3, None)
    """
    name = name.casefold().rstrip(".")
    for number, english in enumerate(ENGLISH.split(), start=1):
        if len(name) >= 3 and english.startswith(name):
            return number
    return _other_names().get(name)


@cache
def _other_names() -> dict[str, int]:
    from babel.dates import get_month_names  # slow, and needed only beyond English

    return {
        name.casefold().rstrip("."): number
        for language in reversed(LANGUAGES)
        for context in CONTEXTS
        for names in (
            get_month_names("wide", context, language),
            get_month_names("abbreviated", context, language),
        )
        for number, name in names.items()
    }


class Yearless(NamedTuple):
    month: int
    day: int
    weekday: int | None


def shown_order(cells: Collection[str]) -> str | None:
    """Whether the day or the month comes first, if the cells show that."""
    matches = [match for cell in cells if (match := YEAR_LAST.fullmatch(cell))]
    # Nobody puts the month first in a date with points.
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    return None if day_first == month_first else DATE_ORDERS[month_first]


def settled_order(cells: Collection[str], where: str) -> str:
    """Asks where the order matters and the cells leave it open."""
    matches = list(filter(None, map(YEAR_LAST.fullmatch, cells)))
    unsure = sorted(match[0] for match in matches if int(match[1]) != int(match[3]))
    if (order := shown_order(cells)) or not unsure:
        return order or DATE_ORDERS[0]
    firsts, seconds = (len({int(match[part]) for match in matches}) for part in (1, 3))
    raise ChoiceNeededError(
        f'{where}: "{unsure[0]}" could start with the day or with the month.',
        option="date_order",
        choices=DATE_ORDERS,
        # The number that changes more often is likelier to be the day.
        unlikely=None if firsts == seconds else DATE_ORDERS[firsts > seconds],
    )


def parse_days(cells: Collection[str], order: str) -> dict[str, date]:
    """The day of each cell that has one."""
    days, yearless = {}, {}
    century = "20" if _have_a_short_year_first(cells) else ""
    for cell in cells:
        try:
            parsed = _parse(century + cell, order)
        except (ValueError, OverflowError, OSError):
            continue
        if isinstance(parsed, Yearless):
            yearless[cell] = parsed
        elif EARLIEST_YEAR <= parsed.year <= LATEST_YEAR:
            days[cell] = parsed
    return days | _with_years(yearless)


def _have_a_short_year_first(cells: Collection[str]) -> bool:
    """27/03/04 and 27/03/05 are two days of 2027, not one day of 2004 and one of 2005."""
    found = list(takewhile(bool, map(YEAR_LAST.fullmatch, cells)))
    firsts, lasts = ({int(match[part]) for match in found if match} for part in (1, 4))
    if not found or len(found) < len(cells) or max(lasts) > 31:
        return False
    are_years = min(firsts) > 12 and max(firsts) <= date.today().year % 100
    return are_years and (len(lasts) > len(firsts) or min(lasts) < 10)


def _parse(cell: str, order: str) -> date | Yearless:
    if match := NUMERIC.fullmatch(cell):
        return _from_number(match[1])
    if RANGE.fullmatch(cell):
        raise ValueError("a range of days")
    if match := YEAR_FIRST.fullmatch(cell):
        return date(*map(int, match.groups()))
    if match := YEAR_LAST.fullmatch(cell):
        day, month = (match[1], match[3]) if order == "day-first" else (match[3], match[1])
        return date(int(match[4]) + 2000 * (len(match[4]) == 2), int(month), int(day))
    if (match := NAMED_MONTH.search(cell)) and (number := month_number(match[2])):
        return date(int(match[3]), number, int(match[1]))
    return _from_words(cell)


def _from_number(digits: str) -> date:
    if len(digits) == 8:
        return date.fromisoformat(digits)
    if len(digits) == 5:
        return SPREADSHEET_EPOCH + timedelta(days=int(digits))
    if len(digits) in (10, 13, 16, 19):  # Unix time, from seconds down to nanoseconds
        return datetime.fromtimestamp(int(digits[:10]), UTC).date()
    raise ValueError("not a date")


def _from_words(cell: str) -> date | Yearless:
    from dateutil.parser import parse  # slow to import, and rarely needed

    # Whatever the cell leaves unsaid comes from the default, so two defaults show what that is.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
    one, other = (parse(cell, default=default, ignoretz=True) for default in defaults)
    if (one.month, one.day) != (other.month, other.day) or not re.search("[A-Za-z]{3}", cell):
        raise ValueError("no day or no named month")
    if one.year == other.year:
        return one.date()
    weekday = WEEKDAY.search(cell)
    return Yearless(one.month, one.day, WEEKDAYS.index(weekday[1].lower()) if weekday else None)


def _with_years(cells: dict[str, Yearless]) -> dict[str, date]:
    """Place dates with no year in the latest past year that fits their weekdays."""
    if not cells:
        return {}
    # The series starts after its longest gap, which carries it over New Year.
    offsets = {cell: 31 * value.month + value.day for cell, value in cells.items()}
    ordered = sorted(offsets.values())
    start = max(
        zip(ordered, [ordered[-1] - 372, *ordered], strict=False), key=lambda p: p[0] - p[1]
    )
    tomorrow = date.today() + timedelta(days=1)
    for year in range(tomorrow.year, EARLIEST_YEAR, -1):
        try:
            days = {
                cell: date(year + (offsets[cell] < start[0]), value.month, value.day)
                for cell, value in cells.items()
            }
        except ValueError:  # 29 February
            continue
        if max(days.values()) <= tomorrow and all(
            cells[cell].weekday in (None, day.weekday()) for cell, day in days.items()
        ):
            return days
    return {}


def without_time(cell: str) -> str:
    """The cell cut down to its day, leaving the order of day and month for later."""
    if YEAR_FIRST.fullmatch(cell) or UNIX_TIME.fullmatch(cell):
        with suppress(ValueError):
            return str(_parse(cell, DATE_ORDERS[0]))
    return TIME_OF_DAY.sub("", cell)


def day_number(day: date) -> int | None:
    """The number that a log gave this day, if it was not a real date."""
    return (day - DAY_ZERO).days if day.year < EARLIEST_YEAR else None
