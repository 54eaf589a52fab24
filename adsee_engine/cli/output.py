"""Results go to standard output, and progress to standard error."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from adsee_engine.counts.effect import Effect

LOG_EVERY_SECONDS = 10


def wants_json() -> bool:
    return click.get_current_context().meta.get("adsee.as_json", False)


def say(text: str = "", *, bold: bool | None = None) -> None:
    if not wants_json():
        click.secho(text, bold=bold)


def print_json(results: Any) -> None:
    """Only with --json. Records go on one line, and dates and paths become text."""

    def plain(value: Any) -> Any:
        return vars(value) if dataclasses.is_dataclass(value) else str(value)

    if wants_json():
        click.echo(json.dumps(results, default=plain))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are printed whole and as typed: never cut short, never read as markup."""
    if wants_json():
        return
    from rich import box  # slow to import, and JSON needs none of it
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)


def print_effect(effect: "Effect", summary: str, *, dry_run: bool) -> None:
    if effect.before or effect.after:
        say()
        print_table(*effect.table())
    say(f"\nNothing was stored. It would say: {summary}" if dry_run else f"\n{summary}")


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total): a bar on a terminal, an occasional line in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    logged = time.monotonic()
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(description, total=None)

        def update(done: int, total: int) -> None:
            nonlocal logged
            bar.update(task, completed=done, total=total)
            if bar.disable and time.monotonic() - logged > LOG_EVERY_SECONDS:
                logged = time.monotonic()
                click.echo(f"{description}: {done:,} of {total:,}", err=True)

        yield update
