"""Make and copy whole database files. The caller holds the workspace's turn.

Each is written under another name first: DuckDB can never open a file whose making was cut short.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from db.files import replace_file

# No query, and no view inside a workspace from elsewhere, can reach another file or the network.
NO_EXTENSIONS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
SETTINGS = NO_EXTENSIONS | {"enable_external_access": False}


@contextmanager
def changed_copy(path: Path) -> Iterator[Path]:
    """A copy to change, which then takes the database's place. With no database it starts empty.

    Tables change shape here, because DuckDB cannot play such a change again from its log: a process
    killed just after the commit would leave a database that never opens.
    """
    with _in_place_of(path) as partial:
        if path.exists():
            _checkpoint(path)
            shutil.copyfile(path, partial)
        yield partial
        _checkpoint(partial)


def copy_database(source: Path, target: Path) -> None:
    """Only live rows are copied. Sequences go on where they were, so no id is used twice."""
    with _in_place_of(target) as partial, duckdb.connect(config=dict(NO_EXTENSIONS)) as connection:
        connection.execute(f"SET temp_directory = {_quoted(Path(f'{partial}.tmp'))}")
        connection.execute(f"ATTACH {_quoted(source)} AS old (READ_ONLY, TYPE duckdb)")
        connection.execute(f"ATTACH {_quoted(partial)} AS new")
        connection.execute("SET enable_external_access = false; SET enable_progress_bar = false")
        connection.execute("COPY FROM DATABASE old TO new")
        connection.execute("CHECKPOINT new")  # on closing, a failure would pass in silence


def rewrite_database(path: Path) -> None:
    _checkpoint(path)
    copy_database(path, path)


def _checkpoint(path: Path) -> None:
    """Empty its log, which would be lost, or played again into the file that takes its place."""
    with duckdb.connect(path, config=dict(SETTINGS)) as connection:
        connection.execute("CHECKPOINT")


@contextmanager
def _in_place_of(path: Path) -> Iterator[Path]:
    partial = path.with_suffix(".partial")

    def clear() -> None:
        for leftover in (partial, Path(f"{partial}.wal")):
            leftover.unlink(missing_ok=True)

    clear()
    try:
        yield partial
        if path.exists():
            partial.chmod(path.stat().st_mode)
        replace_file(partial, path)
    finally:
        clear()


def _quoted(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'{}'".format(str(path).replace("'", "''"))
