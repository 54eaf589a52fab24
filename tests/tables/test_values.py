from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.errors import InputError
from adsee_engine.tables import (
    ChoiceNeededError,
    Row,
    Table,
    amount_reader,
    count_reader,
    period_reader,
)


def date_reader(table, column, **options):
    read_period = period_reader(table, column, **options)
    return lambda row: read_period(row).first_day


def read(reader, cells, *, beside="", **options):
    rows = [Row(line, (cell, beside)) for line, cell in enumerate(cells, start=2)]
    table = Table(Path("log.csv"), None, ("value", "other"), rows, separator=";")
    return list(map(reader(table, "value", **options), rows))


@given(
    st.lists(st.integers(0, 10**12), max_size=6).map(lambda numbers: [*numbers, 7]),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", ".")]),
    st.sampled_from([0, 1, 2]),
)
def test_counts_are_read_however_thousands_and_decimals_are_marked(numbers, marks, decimals):
    marked = str.maketrans({",": marks[0], ".": marks[1]})
    assert read(count_reader, [f"{n:,.{decimals}f}".translate(marked) for n in numbers]) == numbers


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        (["2,000"], [2000]),
        (["1.234"], [1234]),
        (["1.757E+03"], [1757]),
        (["1.000", "1234.000"], [1, 1234]),
        (["12,34,567", "1.5e3", "１２", "", "NaN"], [1234567, 1500, 12, None, None]),
    ],
)
def test_a_column_settles_its_own_doubtful_counts(cells, counts):
    assert read(count_reader, cells) == counts


@pytest.mark.parametrize(
    "cell", ["12.5", "-3", "about 12", "12 clicks", "inf", "5%", "1,23,4", "9" * 400]
)
def test_what_is_not_a_count_is_refused_by_line(cell):
    with pytest.raises(InputError, match=r'log\.csv, line 3, column "value"'):
        read(count_reader, ["1", cell])


def test_a_doubtful_decimal_mark_is_settled_by_the_table_or_asked():
    assert read(amount_reader, ["1.234"], beside="12,50") == [1234]
    assert read(amount_reader, ["1.234"], beside="3.5%") == [1.234]
    assert read(amount_reader, ["1.234"], decimal_mark="comma") == [1234]
    for reader, cell in ((amount_reader, "1.234"), (count_reader, "1.000")):
        with pytest.raises(ChoiceNeededError, match="--decimal-mark"):
            read(reader, [cell])


def test_money_may_carry_its_currency():
    assert read(amount_reader, ["$1,234.50", "USD 3.20", "-0.75"]) == [1234.5, 3.2, -0.75]
    assert read(amount_reader, ["1.234,50 €"]) == [1234.5]


@given(
    st.dates(date(2001, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d.%m.%Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%m/%d/%y",
            "%b %d, %Y",
            "%a, %d %B %Y",
            "%d-%b-%y",
            "%Y-%m-%dT10:20:30Z",
            "%m/%d/%Y 1:05 PM",
            "%Y年%m月%d日",
        ]
    ),
)
def test_a_month_of_dates_is_read_in_any_usual_form(first, form):
    days = [first + timedelta(days=number) for number in range(31)]
    assert read(date_reader, [day.strftime(form) for day in days]) == days


def test_the_order_of_day_and_month_is_asked_for_where_the_column_does_not_show_it():
    with pytest.raises(ChoiceNeededError, match=r'"03/04/2027".*"day-first", "month-first"'):
        read(date_reader, ["03/04/2027"])
    assert read(date_reader, ["03/04/2027"], date_order="month-first") == [date(2027, 3, 4)]


def test_times_count_on_the_day_that_they_are_written_with():
    cells = ["2026-03-04 23:30:00-05:00", "2026-03-04T00:00:00+01:00", "1772667000", "46085"]
    assert read(date_reader, [*cells, "1772667000123"]) == [date(2026, 3, 4)] * 5


@pytest.mark.parametrize(
    "cell",
    [
        "ter., 5 de mai. de 2026",
        "5. Mai 2026",
        "5 mai 2026",
        "5 de mayo de 2026",
        "2026년 5월 5일",
        "2026-05-05|7",
        "5/5/2026 12:00:00 AM|7",
        "2026/05/05(火)",
    ],
)
def test_days_are_read_as_platforms_write_them_in_other_languages(cell):
    assert read(date_reader, [cell]) == [date(2026, 5, 5)]


@pytest.mark.parametrize(
    ("cell", "days"),
    [
        *(
            (cell, "2028-02-01 to 2028-02-29")
            for cell in (
                "2028-02",
                "February 2028",
                "febrero de 2028",
                "02/2028",
                "2028年2月",
                "Feb-28",
                "202802",
            )
        ),
        ("2026-W10", "2026-03-02 to 2026-03-08"),
        ("Q2 2026", "2026-04-01 to 2026-06-30"),
        ("2026-03-01 - 2026-03-07", "2026-03-01 to 2026-03-07"),
        ("3/10/2026 - 3/16/2026", "2026-03-10 to 2026-03-16"),
    ],
)
def test_a_cell_may_name_a_week_a_month_a_quarter_or_a_range(cell, days):
    assert str(*read(period_reader, [cell])) == days


def test_dates_with_no_year_run_on_over_new_year():
    days = read(date_reader, ["Tue, Dec 30", "Wed, Dec 31", "Thu, Jan 1"])
    assert [(day - days[0]).days for day in days] == [0, 1, 2]
    assert days[0].weekday() == 1


@pytest.mark.parametrize(
    "cell", ["Sale 2026", "2026-02-30", "soon", "7", "2026-13", "2026-03-07 - 2026-03-01"]
)
def test_what_is_not_a_day_is_refused(cell):
    with pytest.raises(InputError, match=r"line 2.*is not a date"):
        read(date_reader, [cell])
