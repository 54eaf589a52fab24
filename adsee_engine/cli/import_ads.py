"""`adsee import`."""

from collections.abc import Callable
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, progress
from adsee_engine.creatives import read_file
from adsee_engine.tables import DATE_ORDERS, DECIMAL_MARKS
from adsee_engine.workflows import importing
from adsee_engine.workflows.importing.creative_ranking import import_creative_ranking
from adsee_engine.workflows.importing.pairing import pair_with_file
from db.queries.library import AdFilter, count_ads
from db.queries.settings import read_settings
from db.workspace import Workspace

MOST_LISTED = 30
LICENCE_NOTE = (
    "The default face generator is licensed for non-commercial use only. "
    "`adsee settings --preset commercial` avoids it."
)


def column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role, label in reversed(importing.ROLES.items()):
        flag = f"--{role.replace('_', '-')}"
        command = click.option(flag, metavar="COLUMN", help=f"{label}.")(command)
    return command


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--creative-ranking",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Import the CreativeRanking data set, with the AdSEE paper's filters.",
)
@click.option("--simulated", is_flag=True, help="Label these ads' counts as made up.")
@click.option(
    "--pair",
    "pairs",
    type=(str, click.Path(exists=True, path_type=Path)),
    multiple=True,
    metavar="NAME FILE",
    help="Give FILE to the ads with this asset name or id, now and in later imports.",
)
@click.option("--replace-counts", is_flag=True, help="Even where a longer period is stored.")
@click.option("--sheet", help="Which sheet of a workbook.")
@click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 03/04/2027.")
@click.option("--decimal-mark", type=click.Choice(DECIMAL_MARKS), help="How to read 1.234.")
@column_options
@workspace_option
@json_option
def import_ads(
    paths: tuple[Path, ...],
    creative_ranking: Path | None,
    simulated: bool,
    pairs: tuple[tuple[str, Path], ...],
    replace_counts: bool,
    sheet: str | None,
    date_order: str | None,
    decimal_mark: str | None,
    folder: Path,
    as_json: bool,
    **columns: str | None,
) -> None:
    """Import a table, a folder or a zip, or a platform's export together with its files.

    Columns are recognised by their usual names. An option such as --clicks "Link clicks" names
    another, and --clicks "" says that there is none.
    """
    if not paths and not pairs and not creative_ranking:
        raise click.UsageError("Name a table, a folder, a zip or some images to import.")
    if creative_ranking and (paths or any(name is not None for name in columns.values())):
        raise click.UsageError("--creative-ranking takes no other paths, and no column names.")
    workspace = Workspace(folder, create=bool(paths or creative_ranking))
    options = importing.ImportOptions(
        columns, sheet, date_order, decimal_mark, simulated, replace_counts
    )
    report: importing.ImportReport | None = None
    with progress("Importing") as update:
        if creative_ranking:
            report = import_creative_ranking(workspace, creative_ranking, options, progress=update)
        elif paths:
            report = importing.import_ads(workspace, paths, options, progress=update)
    paired = {
        name: pair_with_file(workspace, name, read_file(path), file_name=path.name)
        for name, path in pairs
    }
    if report and _starts_non_commercial_work(workspace, report):
        click.echo(LICENCE_NOTE, err=True)
    unpaired = [name for name in report.unpaired if name not in paired] if report else []
    if as_json:
        print_json((vars(report) if report else {}) | {"unpaired": unpaired, "paired": paired})
        return
    if report:
        click.echo("\n".join([*report.notes, report.summary()]))
        _print_list("Left out", report.left_out)
    _print_list("Paired", [f"{name} ({count:,} ads)" for name, count in paired.items()])
    _print_list("No picture yet (pair them in the dashboard, or with --pair NAME FILE)", unpaired)


def _starts_non_commercial_work(workspace: Workspace, report: importing.ImportReport) -> bool:
    """By its first ads, as an import that stopped to ask may have made the workspace already."""
    with workspace.read() as connection:
        are_first = count_ads(connection, AdFilter()) == report.added
        return are_first and not read_settings(connection).commercial


def _print_list(heading: str, lines: list[str]) -> None:
    if not lines:
        return
    click.echo(f"\n{heading}:")
    for line in lines[:MOST_LISTED]:
        click.echo(f"  {line}")
    if len(lines) > MOST_LISTED:
        click.echo(f"  and {len(lines) - MOST_LISTED:,} more, which --json lists.")
