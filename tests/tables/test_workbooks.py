import gzip
import subprocess
import sys
import zipfile

import pytest

from adsee_engine.counts.logs import read_log
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.tables import read_table
from tests.samples import write
from tests.tables.workbooks import workbook

ROWS = [("arm", "impressions", "clicks"), ("A", 1200, 30), ("B", 980, 21)]
AS_TEXT = [("A", "1200", "30"), ("B", "980", "21")]
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def open_document(path, *, after=""):
    """As LibreOffice saves it, with the empty rest of the sheet written out as repeats."""

    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p>'

    end, empty = "</table:table-cell>", '<table:table-cell table:number-columns-repeated="1000"/>'
    rows = ("".join(cell(value) + end for value in row) + empty for row in ROWS)
    spaces = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="Ads">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row>'
            + (after and f'<table:table-row>{empty[:-7]}90"/>{cell(after)}{end}</table:table-row>')
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def with_a_cell_at(path, place, rows=ROWS):
    book = workbook(path, Ads=rows)
    book["Ads"][place] = "stray"
    book.save(path)
    return path


def test_an_open_document_is_read(tmp_path):
    table = read_table(open_document(tmp_path / "ads.ods"))
    assert (table.columns, [row.cells for row in table.rows]) == (ROWS[0], AS_TEXT)


def test_a_table_far_from_the_corner_keeps_its_lines_and_merged_labels(tmp_path):
    book = workbook(path := tmp_path / "ads.xlsx", Ads=[*ROWS, (None, 5, 1)])
    book["Ads"].move_range("A1:C4", rows=99_999, cols=700)
    book["Ads"].merge_cells("ZY100002:ZY100003")
    book["Ads"].merge_cells("A1:A9")
    book.save(path)
    table = read_table(path)
    assert [row.cells for row in table.rows] == [*AS_TEXT, ("B", "5", "1")]
    assert (table.columns, table.rows[0].line) == (ROWS[0], 100_001)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: with_a_cell_at(path, "ZZ100000"), "stray cell"),
        (lambda path: with_a_cell_at(path, "XFD1048576"), "stray cell"),
        (lambda path: with_a_cell_at(path, "ZZ100000", rows=[]), "no rows of data"),
        (lambda path: open_document(path, after="stray"), "stray cell"),
    ],
)
def test_a_stray_cell_is_one_message_under_a_memory_cap(tmp_path, make, message):
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2); "
        "from adsee_engine.cli.main import main; main()"
    )
    command = [sys.executable, "-c", capped, "lift", make(tmp_path / "log.xlsx")]
    done = subprocess.run(command, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert message in line


@pytest.mark.parametrize(
    "read",
    [lambda p: read_log([p], ReadOptions()), lambda p: read_click_log([p], ReadOptions())],
    ids=["experiment", "click model"],
)
def test_a_packed_log_is_refused_by_what_it_unpacks_to(tmp_path, monkeypatch, read):
    monkeypatch.setattr("adsee_engine.limits.RATIO_COUNTS_FROM_BYTES", 100_000)
    text = b"ad_id,arm,click\n" + b"1,A,0\n" * 500_000
    with zipfile.ZipFile(book := tmp_path / "log.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", text)
    for path in (book, write(tmp_path / "log.csv.gz", gzip.compress(text))):
        with pytest.raises(InputError, match=f"{path.name} unpacks to more .* 200 times"):
            read(path)


def test_a_gzipped_log_may_be_longer_than_a_zip(tmp_path, monkeypatch):
    monkeypatch.setattr("adsee_engine.limits.MAX_ZIP_BYTES", 10)
    path = write(tmp_path / "log.gz", gzip.compress(b"arm,impressions,clicks\nA,9,1\nB,8,2\n"))
    assert len(read_log([path], ReadOptions()).counts) == 2
