"""Read the tables that people really save: CSV, TSV, gzip, spreadsheets and Parquet.

    table = read_table(path)                   # or read_tables(path): one for each sheet
    clicks = count_reader(table, "Clicks")
    for row in table.rows:
        print(table.where(row), clicks(row))   # "ads.csv, line 7" 1234
    print(*table.notes)                        # what was left out

Cells are text, so ids keep every digit; an empty or " --" cell is "". A reader (`text_reader`,
`id_reader`, `count_reader`, `amount_reader`, `period_reader`) settles its column's format when it
is made, and then turns a row into a value. On a bad cell it raises `InputError` naming the file,
line and column, so the caller chooses between skipping the row and stopping. `ChoiceNeededError` is
the `InputError` for an ambiguity, and carries the option that settles it and the choices.
"""

from adsee_engine.tables.dates import DATE_ORDERS
from adsee_engine.tables.numbers import DECIMAL_MARKS, amount_reader, count_reader
from adsee_engine.tables.periods import Period, period_reader, title_window
from adsee_engine.tables.reading import read_table, read_tables
from adsee_engine.tables.roles import candidate_columns, find_column
from adsee_engine.tables.table import ChoiceNeededError, Row, Table, id_reader, text_reader

__all__ = [
    "DATE_ORDERS",
    "DECIMAL_MARKS",
    "ChoiceNeededError",
    "Period",
    "Row",
    "Table",
    "amount_reader",
    "candidate_columns",
    "count_reader",
    "find_column",
    "id_reader",
    "period_reader",
    "read_table",
    "read_tables",
    "text_reader",
    "title_window",
]
