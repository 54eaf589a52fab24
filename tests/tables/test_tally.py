import gzip
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from adsee_engine.errors import InputError
from adsee_engine.tables import amount_reader, tally
from adsee_engine.tables.tally import Wanted, tally_rows
from tests.samples import write
from tests.tables.test_values import date_reader

WANTED = Wanted(labels=["arm", "click"], times=["time"], amounts=["cost"])
START = datetime(2026, 3, 13, 20, tzinfo=UTC)
EVENTS = [
    (START + timedelta(minutes=17 * n), "AB"[n % 2], int(n % 7 == 0), n / 8) for n in range(300)
]
EXPECTED = Counter((time.date(), arm, str(click)) for time, arm, click, _ in EVENTS)
INDIA = timezone(timedelta(hours=5, minutes=30))
TIME_FORMS = {
    "plain": lambda time: f"{time:%Y-%m-%d %H:%M:%S}",
    "fractions": lambda time: f"{time:%Y-%m-%d %H:%M:%S}.123456",
    "zulu": lambda time: f"{time:%Y-%m-%dT%H:%M:%S}Z",
    "offset": lambda time: time.replace(tzinfo=INDIA).isoformat(),
    "unix": lambda time: str(int(time.timestamp() * 1000)),
    "american": lambda time: f"{time:%m/%d/%Y %I:%M %p}",
    "short year": lambda time: f"{time:%d-%m-%y %H:%M}",
}


def log_text(time_form="plain", separator=","):
    rows = [("id", "time", "arm", "click", "cost")]
    rows += [(n, TIME_FORMS[time_form](time), *rest) for n, (time, *rest) in enumerate(EVENTS)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def check(table):
    day, cost, found = date_reader(table, "time"), amount_reader(table, "cost"), Counter()
    for row in table.rows:
        found[day(row), *row.cells[:2]] += row.repeats
    assert found == EXPECTED
    assert len(table.rows) == len(EXPECTED)
    spent = sum(cost(row) * row.repeats for row in table.rows)
    assert spent == pytest.approx(sum(event[3] for event in EVENTS))


@pytest.fixture
def duckdb_alone(monkeypatch):
    monkeypatch.delattr(tally, "_tally_plainly")


@pytest.mark.parametrize("time_form", TIME_FORMS)
def test_the_plain_way_counts_each_day(tmp_path, time_form):
    check(tally_rows(write(tmp_path / "log.csv", log_text(time_form)), WANTED, fast=False))


@pytest.mark.parametrize("time_form", TIME_FORMS)
def test_duckdb_counts_the_same(tmp_path, duckdb_alone, time_form):
    check(tally_rows(write(tmp_path / "log.csv", log_text(time_form)), WANTED))


def test_duckdb_reads_titles_gzip_and_awkward_paths(tmp_path, duckdb_alone):
    text = "\ufeffEvents\n\n" + log_text(separator=";")
    write(tmp_path / "arm=Z" / "it's 1 x.csv", "a decoy that the name would match as a pattern")
    path = write(
        tmp_path / "arm=Z" / "it's [1] *.csv", gzip.compress(text.replace("\n", "\r\n").encode())
    )
    check(tally_rows(path, WANTED))


@pytest.mark.parametrize("kind", [pa.timestamp("us", "Asia/Tokyo"), pa.timestamp("ns")])
def test_duckdb_reads_parquet_in_its_own_time_zone(tmp_path, duckdb_alone, kind):
    times, *rest = zip(*EVENTS, strict=True)
    times = [time.replace(tzinfo=kind.tz and ZoneInfo(kind.tz)) for time in times]
    columns = [pa.array(times, kind), *map(list, rest)]
    pq.write_table(pa.table(columns, names=["time", "arm", "click", "cost"]), tmp_path / "log")
    check(tally_rows(tmp_path / "log", WANTED))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n", 150),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace("\n200,", "\nid,time,arm,click,cost\n\n,,,,\n200,"),
        lambda text: '"A title\nover two lines"\n' + text + "\nEnd of report\n",
        lambda text: text + "Total,,,43,5606.25\n",
    ],
)
def test_irregular_files_give_the_same_tally(tmp_path, saved):
    check(tally_rows(write(tmp_path / "log.csv", saved(log_text())), WANTED))


@pytest.mark.parametrize("fault", ["\n250,0,", "\n250"])
def test_a_late_ragged_row_is_refused_by_line(tmp_path, fault):
    path = write(tmp_path / "log.csv", log_text().replace("\n250,", fault))
    with pytest.raises(InputError, match="line 252 has"):
        tally_rows(path, WANTED)


@pytest.mark.parametrize("fast", [True, False])
def test_too_many_distinct_rows_are_refused(tmp_path, monkeypatch, fast):
    monkeypatch.setattr(tally, "MAX_EVENT_COMBINATIONS", 100)
    with pytest.raises(InputError, match="more than 100 combinations of id"):
        tally_rows(write(tmp_path / "log.csv", log_text()), Wanted(["id"]), fast=fast)
