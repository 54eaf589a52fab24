from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.errors import InputError
from adsee_engine.tables import coded, text_reader
from adsee_engine.tables.coded import number_rows
from tests.samples import write
from tests.tables.test_tally import EXPECTED, TIME_FORMS, log_text
from tests.tables.test_values import date_reader


def counted(path):
    table = coded.code_file(path, ["arm", "click"], ["time"])
    readers = {"time": date_reader, "arm": text_reader, "click": text_reader}
    columns = [(table.columns[name], reader) for name, reader in readers.items()]
    values = [np.array([*map(r(c.table, c.name), c.examples)])[c.codes] for c, r in columns]
    found = Counter()
    for *row, repeats in zip(*values, table.repeats, strict=True):
        found[tuple(row)] += repeats
    return found


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name, rows in {"BATCH_ROWS": 40, "PLAIN_BATCH_ROWS": 40, "FOLDED_EVERY": 100}.items():
        monkeypatch.setattr(coded, name, rows)


@pytest.mark.parametrize("time_form", TIME_FORMS)
def test_duckdb_and_the_plain_way_count_the_same(tmp_path, monkeypatch, time_form):
    text = log_text(time_form)
    assert counted(write(tmp_path / "wide.csv", text.encode("utf-16"))) == EXPECTED
    monkeypatch.delattr(coded, "_plain_batches")
    header = text.splitlines()[0]
    assert counted(write(tmp_path / "log.csv", f"{text}{header}\n,,,,\n")) == EXPECTED


def test_a_footer_is_left_out_and_a_broken_line_is_named(tmp_path):
    assert counted(write(tmp_path / "log.csv", log_text() + "\nExported today\n")) == EXPECTED
    with pytest.raises(InputError, match="line 302 has 6 cells"):
        counted(write(tmp_path / "log.csv", log_text() + "1,2,3,4,5,6\n"))


@pytest.mark.parametrize("limit", ["MAX_CLICK_LOG_ROWS", "MAX_CLICK_LOG_VALUES"])
def test_too_much_variety_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(coded, limit, 50)
    with pytest.raises(InputError, match="more than 50 different"):
        coded.code_file(write(tmp_path / "log.csv", log_text()), ["id"], [])


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 2**31 - 1])] * 3), min_size=1, max_size=40))
def test_rows_are_numbered_as_numpy_sorts_them(rows):
    table = np.array(rows, np.int32)
    numbers, examples = number_rows(table.T, len(table))
    distinct, expected = np.unique(table, axis=0, return_inverse=True)
    assert (numbers.tolist(), table[examples].tolist()) == (expected.tolist(), distinct.tolist())
