"""`adsee import`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import answering, dry_run_option
from adsee_engine.cli.output import print_effect, progress, say
from adsee_engine.cli.read_options import chosen_read_options, read_options
from adsee_engine.creatives import read_file
from adsee_engine.workflows import importing
from adsee_engine.workflows.importing import pairing
from adsee_engine.workflows.importing.creative_ranking import import_creative_ranking
from db.workspace import Workspace

MOST_LISTED = 30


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
@click.option("--unpair", "unpairs", multiple=True, metavar="NAME", help="Take back its pairing.")
@click.option("--as-ads", is_flag=True, help="Make ads of files even while other ads lack one.")
@click.option("--undo", is_flag=True, help="Take back the latest import or pairing.")
@dry_run_option
@click.option("--replace-counts", is_flag=True, help="Answer any overlap with replace.")
@read_options(importing.ROLES)
@answering
def import_ads(
    paths: tuple[Path, ...],
    creative_ranking: Path | None,
    simulated: bool,
    pairs: tuple[tuple[str, Path], ...],
    unpairs: tuple[str, ...],
    as_ads: bool,
    undo: bool,
    dry_run: bool,
    replace_counts: bool,
    folder: Path,
    **given: Any,
) -> object:
    """Import a table, a folder or a zip, or a platform's export together with its files.

    Columns are recognised by their usual names. An option such as --clicks "Link clicks" names
    another, and --clicks "" says that there is none.
    """
    options = chosen_read_options(given, importing.ROLES)
    options = replace(options, overlap="replace") if replace_counts else options
    if undo == bool(paths or pairs or unpairs or creative_ranking):
        raise click.UsageError(
            "Name a table, a folder, a zip or some images, or give --undo alone."
        )
    if creative_ranking and (paths or options.chosen):
        raise click.UsageError("--creative-ranking takes no other paths, and no column names.")
    if dry_run and (undo or pairs or unpairs):
        raise click.UsageError("--dry-run is for importing files.")
    workspace = Workspace(folder, create=bool(paths or creative_ranking))
    if undo:
        undone = importing.undo_import(workspace)
        say(undone.summary())
        return undone
    report: importing.ImportReport | None = None
    with progress("Importing") as update:
        how: dict[str, Any] = {"simulated": simulated, "dry_run": dry_run, "progress": update}
        if creative_ranking:
            report = import_creative_ranking(workspace, creative_ranking, options, **how)
        elif paths:
            report = importing.import_ads(workspace, paths, options, as_ads=as_ads, **how)
    freed = {name: pairing.unpair(workspace, name).ads for name in unpairs}
    paired = {
        name: pairing.pair_with_file(workspace, name, read_file(path), file_name=path.name).ads
        for name, path in pairs
    }
    unpaired = [name for name in report.unpaired if name not in paired] if report else []
    pairings = {"unpaired": unpaired, "paired": paired, "pairings_undone": freed}
    if report:
        say("\n".join(report.notes))
        print_effect(report.effect, report.summary(), dry_run=dry_run)
        _print_list("Left out", report.left_out)
    for heading, counts in (("No longer paired", freed), ("Paired", paired)):
        _print_list(heading, [f"{name} ({count:,} ads)" for name, count in counts.items()])
    _print_list("No picture yet (pair them in the dashboard, or with --pair NAME FILE)", unpaired)
    return (vars(report) if report else {}) | pairings


def _print_list(heading: str, lines: list[str]) -> None:
    if not lines:
        return
    say(f"\n{heading}:")
    for line in lines[:MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > MOST_LISTED:
        say(f"  and {len(lines) - MOST_LISTED:,} more, which --json lists.")
