"""Days, from the many ways of writing dates and times. A time with a zone counts in UTC."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from adsee_engine.tables.roles import candidate_columns
from adsee_engine.tables.table import ChoiceNeededError, Row, Table

DATE_ORDERS = ("day-first", "month-first")
YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?\.?(?:[ T].*)?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,? .*)?")
NUMERIC = re.compile(r"(\d+)(?:\.\d+)?")
UNIX_TIME = re.compile(r"\d{10}(\d{3}){0,3}(\.\d+)?")
TIME_OF_DAY = re.compile(r",? \d\d?:\d\d.*")
WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)", re.IGNORECASE)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
ANY_DATE = (
    r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|[A-Z][a-z]+ \d\d?, \d{4}|\d\d? [A-Z][a-z]+ \d{4}"
)
WINDOW = re.compile(rf"({ANY_DATE})\s*(?:[-–—~,]|to)\s*({ANY_DATE})")
DAY_NUMBER = re.compile(r"(?:day )?\d{1,3}(?:\.0)?", re.IGNORECASE)
DAY_ZERO = date(1900, 1, 1)
SPREADSHEET_EPOCH = date(1899, 12, 30)
EARLIEST_YEAR, LATEST_YEAR = 1990, 2100


class Yearless(NamedTuple):
    month: int
    day: int
    weekday: int | None


def date_reader(
    table: Table, column: str, *, date_order: str | None = None, numbered: bool = False
) -> Callable[[Row], date | None]:
    """The day of each row; None for an empty cell.

    With `numbered`, a column of day numbers (1, 2, 3) counts from DAY_ZERO.
    """
    index = table.columns.index(column)
    cells = {row.cells[index] for row in table.rows} - {""}
    # A window's last day may show the order that its first leaves open.
    ends = [*candidate_columns(table, "period_start"), *candidate_columns(table, "period_end")]
    alike = {row.cells[at] for at in map(table.columns.index, ends) for row in table.rows}
    order = date_order or _date_order(cells | alike, f'{table.name}, column "{column}"')
    days = _parse_days(cells, order)

    if numbered and all(map(DAY_NUMBER.fullmatch, cells)):
        days = {cell: DAY_ZERO + timedelta(float(cell.split()[-1])) for cell in cells}

    def read(row: Row) -> date | None:
        cell = row.cells[index]
        if cell and cell not in days:
            raise table.cell_error(row, column, "is not a date. Write it like 2027-03-04.")
        return days.get(cell)

    return read


def title_window(table: Table, *, date_order: str | None = None) -> tuple[date, date] | None:
    """The first and last day of a report, where its title lines give them."""
    found = WINDOW.search(table.title)
    if found is None:
        return None
    first, last = found.groups()
    order = date_order or _date_order((first, last), f"{table.name}, title")
    days = _parse_days((first, last), order)
    return (days[first], days[last]) if first in days and last in days else None


def holds_ranges(table: Table, column: str) -> bool:
    """Such as 2027-03-01 - 2027-03-07."""
    index = table.columns.index(column)
    return any(map(WINDOW.fullmatch, {row.cells[index] for row in table.rows}))


def _date_order(cells: Collection[str], where: str) -> str:
    matches = [match for cell in sorted(cells) if (match := YEAR_LAST.fullmatch(cell))]
    # Nobody puts the month first in a date with points.
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    unsure = [match[0] for match in matches if int(match[1]) != int(match[3])]
    if day_first == month_first and unsure:
        raise ChoiceNeededError(
            f'{where}: "{unsure[0]}" could start with the day or with the month.',
            option="date_order",
            choices=DATE_ORDERS,
        )
    return "month-first" if month_first else "day-first"


def _parse_days(cells: Collection[str], order: str) -> dict[str, date]:
    """The day of each cell that has one."""
    days, yearless = {}, {}
    for cell in cells:
        try:
            parsed = _parse(cell, order)
        except (ValueError, OverflowError, OSError):
            continue
        if isinstance(parsed, Yearless):
            yearless[cell] = parsed
        elif EARLIEST_YEAR <= parsed.year <= LATEST_YEAR:
            days[cell] = parsed
    return days | _with_years(yearless)


def _parse(cell: str, order: str) -> date | Yearless:
    if match := NUMERIC.fullmatch(cell):
        return _from_number(match[1])
    if WINDOW.fullmatch(cell):
        raise ValueError("a range of days")
    if match := YEAR_FIRST.fullmatch(cell):
        try:
            return _utc_day(datetime.fromisoformat(cell))
        except ValueError:
            return date(*map(int, match.groups()))
    if match := YEAR_LAST.fullmatch(cell):
        day, month = (match[1], match[3]) if order == "day-first" else (match[3], match[1])
        return date(int(match[4]) + 2000 * (len(match[4]) == 2), int(month), int(day))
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
    one, other = (parse(cell, default=d) for d in (datetime(2000, 1, 1), datetime(2004, 3, 3)))
    if (one.month, one.day) != (other.month, other.day) or not re.search("[A-Za-z]{3}", cell):
        raise ValueError("no day or no named month")
    if one.year == other.year:
        return _utc_day(one)
    weekday = WEEKDAY.search(cell)
    return Yearless(one.month, one.day, WEEKDAYS.index(weekday[1].lower()) if weekday else None)


def _utc_day(moment: datetime) -> date:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date()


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
