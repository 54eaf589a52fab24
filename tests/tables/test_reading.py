import csv
import gzip
import io
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.errors import InputError
from adsee_engine.tables import (
    ChoiceNeededError,
    amount_reader,
    count_reader,
    id_reader,
    read_table,
    read_tables,
    reading,
    title_window,
)
from tests.samples import write
from tests.tables.test_values import date_reader
from tests.tables.workbooks import workbook

HEADER = ("Ad name", "Impressions", "Clicks")
ROWS = [("Größe für alle", "1200", "30"), ("Café d'été", "980", "21")]


def as_text(rows, separator=",", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


def cells(table):
    return [row.cells for row in table.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")]
)
def test_separators_encodings_and_line_ends_give_one_table(tmp_path, encoding, separator, ending):
    text = as_text([HEADER, *ROWS], separator, ending)
    table = read_table(write(tmp_path / "log.csv", text.encode(encoding)))
    assert (table.columns, cells(table)) == (HEADER, ROWS)


@given(
    st.lists(
        st.text('ab ,;|\t"\n夏é', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_survives_any_separator(tmp_path_factory, names, separator, quoting):
    rows = [(name, "100", "5") for name in names]
    text = as_text([HEADER, *rows], separator, quoting=quoting)
    assert cells(read_table(write(tmp_path_factory.mktemp("any") / "log.csv", text))) == rows


def test_the_format_comes_from_the_content_and_not_the_name(tmp_path):
    packed = write(tmp_path / "packed.csv", gzip.compress(as_text([HEADER, *ROWS]).encode()))
    workbook(tmp_path / "book.csv", Ads=[HEADER, *[(n, int(i), int(c)) for n, i, c in ROWS]])
    columns = [[name for name, *_ in ROWS], [1200.0, 980.0], [30, 21]]
    pq.write_table(pa.table(columns, names=HEADER), tmp_path / "columns.csv")
    for path in (packed, tmp_path / "book.csv", tmp_path / "columns.csv"):
        assert cells(read_table(path)) == ROWS


def test_titles_gaps_repeated_headers_and_footers_are_left_out_and_noted(tmp_path):
    text = (
        'Ad report\n"July 8, 2025 - July 31, 2025"\nAccount,Shoes Ltd\n\n'
        "Ad name,Impressions,Clicks\nA,100, --\n,,\nAd name,Impressions,Clicks\nB,200,9\n\n"
        "©2025 All rights reserved.,,\n"
    )
    table = read_table(write(tmp_path / "log.csv", text))
    assert [(row.line, row.cells) for row in table.rows] == [
        (6, ("A", "100", "")),
        (9, ("B", "200", "9")),
    ]
    assert table.notes == (
        "log.csv: left out lines 1, 2, 3, above the header.",
        "log.csv: left out line 8, repeating the header.",
        "log.csv: left out line 11, below the table.",
    )
    assert title_window(table) == (date(2025, 7, 8), date(2025, 7, 31))


DATA = ["Spring,a,600,10", "Spring,b,400,20", "Summer,c,500,5", "Summer,d,500,15"]


@pytest.mark.parametrize(
    "lines",
    [
        [*DATA, "Total,,2000,50"],
        [*DATA, "Total: Account, --,9000,700", "Total: Video, --,1000,30"],
        [*DATA, "Total of 4 results,-,2000,50"],
        [",,2000,50", *DATA],
        [",,2003,51", *DATA],
        [*DATA[:2], "Spring,,1000,30", *DATA[2:], "Summer,,1000,20", ",,2000,50"],
        ["Spring,All,1000,30", *DATA[:2], "Summer,All,1000,20", *DATA[2:]],
        [
            *DATA[:2],
            "Spring Total,,1000,30",
            *DATA[2:],
            "Summer Total,,1000,20",
            "Grand Total,,2000,50",
        ],
    ],
)
def test_totals_and_subtotals_are_left_out(tmp_path, lines):
    text = "\n".join(["Campaign,Ad,Impressions,Clicks", *lines])
    table = read_table(write(tmp_path / "log.csv", text))
    assert [",".join(row) for row in cells(table)] == DATA
    assert "holding totals" in table.notes[0]


def test_an_unlabelled_total_may_state_the_whole_window_and_the_currency(tmp_path):
    text = (
        "Ad name,Currency,Reporting starts,Reporting ends,Impressions,Clicks\n"
        ",USD,2026-03-01,2026-03-02,301,9\n"
        "A,USD,2026-03-01,2026-03-01,100,4\nB,USD,2026-03-02,2026-03-02,200,5\n"
    )
    assert [row.line for row in read_table(write(tmp_path / "log.csv", text)).rows] == [3, 4]


@pytest.mark.parametrize(
    "line",
    [
        "Total Gym,e,70,1",
        "Total - Summer,e,70,1",
        "Spring,Total,70,1",
        "Spring,,70,1",
        ",,70,1",
        "Spring,,9000,99",
    ],
)
def test_rows_that_only_look_like_totals_are_kept(tmp_path, line):
    for lines in ([line, *DATA], [*DATA, line]):
        text = "\n".join(["Campaign,Ad,Impressions,Clicks", *lines])
        assert len(read_table(write(tmp_path / "log.csv", text)).rows) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm,impressions,clicks\nA,100,5\nB,1,000,6\n", "line 3 has 4 cells"),
        ("arm,impressions,clicks\nA,100,5\nB,1,000,\nC,9,1\n", "line 3 has 4 cells"),
        ("arm,impressions,clicks\nA,100,5\nB,10", "line 3 has 2 cells"),
        ('arm,impressions,clicks\n"A,100,5\nB,10,1\n', "line 2: a quotation mark"),
        ("arm,impressions,clicks\n", "no rows of data"),
        ("", "is empty"),
        (gzip.compress(b"arm,clicks\n" + b"A,1\n" * 99)[:-9], "cannot be read"),
        (b"PK\x03\x04 not a workbook", "cannot be read"),
        (b"PAR1 not whole", "not a whole Parquet file"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(tmp_path / "log.csv", text))


def test_a_ragged_row_can_be_skipped_and_noted(tmp_path):
    path = write(tmp_path / "ads.csv", "arm,impressions,clicks\nA,100,5\nB,1,000,6\n")
    table = read_table(path, skip_ragged=True)
    assert cells(table) == [("A", "100", "5")]
    assert "line 3" in table.notes[0]


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TABLE_CELLS", 5)
    with pytest.raises(InputError, match="more than 5 cells"):
        read_table(write(tmp_path / "log.csv", as_text([HEADER, *ROWS])))


def test_of_several_sheets_the_table_is_found_or_asked_for(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook(path, Notes=[["About"], ["Exported weekly"]], Ads=[HEADER, *ROWS])
    assert read_table(path).sheet == "Ads"
    book = workbook(path, March=[HEADER, *ROWS], April=[HEADER, ROWS[0]], Old=[HEADER, *ROWS])
    book["Old"].sheet_state = "hidden"
    book.save(path)
    with pytest.raises(ChoiceNeededError) as asked:
        read_table(path)
    assert asked.value.choices == ("March", "April")
    assert cells(read_table(path, sheet="April")) == ROWS[:1]
    assert '"Old", which is hidden' in read_tables(path)[0].notes[0]


def test_spreadsheet_cells_keep_their_meaning(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [
        ["Arm", "Ad ID", "Day", "Clicks"],
        ["A", "23849025484170765", date(2026, 3, 4), 1.234],
        [None, 23849025484170766, date(2026, 3, 5), "#DIV/0!"],
    ]
    book = workbook(path, Ads=rows)
    book["Ads"].merge_cells("A2:A3")
    book.save(path)
    table = read_table(path)
    first, second = table.rows
    assert second.cells[0] == "A"
    assert date_reader(table, "Day")(first) == date(2026, 3, 4)
    assert id_reader(table, "Ad ID")(first) == "23849025484170765"
    with pytest.raises(InputError, match="a spreadsheet has rounded"):
        id_reader(table, "Ad ID")(second)
    with pytest.raises(InputError, match="not a count"):
        count_reader(table, "Clicks")(first)
    with pytest.raises(InputError, match=r'line 3, column "Clicks": "#DIV/0!"'):
        count_reader(table, "Clicks")(second)


@pytest.mark.parametrize("shares", [("NaN", "1.5", "2", "3"), ("< 10%", "< 5%", "< 10%", "> 90%")])
def test_odd_figures_do_not_hide_an_unlabelled_total(tmp_path, shares):
    lines = zip([",600,9", "A,100,4", "B,200,2", "C,300,3"], shares, strict=True)
    text = "Ad,Impressions,Clicks,Share\n" + "\n".join(map(",".join, lines))
    assert [row.line for row in read_table(write(tmp_path / "log.csv", text)).rows] == [3, 4, 5]


def test_other_columns_settle_a_doubtful_date_or_amount(tmp_path):
    text = "Reporting starts;Reporting ends;Impressions;Cost\n01/11/2026;20/11/2026;82.702;1.757\n"
    table = read_table(write(tmp_path / "log.csv", text))
    assert date_reader(table, "Reporting starts")(table.rows[0]) == date(2026, 11, 1)
    assert amount_reader(table, "Cost")(table.rows[0]) == 1757
