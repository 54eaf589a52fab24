"""`adsee export`."""

from pathlib import Path

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import progress, say
from adsee_engine.creatives.signing import Credentials
from adsee_engine.platforms.presets import PRESETS
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.export_output import Output
from adsee_engine.workflows.planning import awaited
from db.workspace import Workspace

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A new .zip file, or a new or empty folder. By default, adsee-export-N.zip.",
)
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Only this ad. Repeatable.")
@click.option("--new", "only_new", is_flag=True, help="Only variants that no earlier export holds.")
@click.option("--platform", type=click.Choice(list(PRESETS)), help="Fit what it takes.")
@click.option(
    "--like",
    type=FILE,
    metavar="BULK.csv",
    help="Your bulk export from that platform. Adds bulk.csv, which copies its ads as paused arms.",
)
@click.option("--max-kb", type=click.IntRange(1), help="Fit each file into this many kilobytes.")
@click.option("--certificate", type=FILE, help="Your C2PA certificate chain, in PEM.")
@click.option("--key", type=FILE, help="Its private key, in PEM.")
@answering
def export(
    output: Path | None,
    ad_ids: tuple[str, ...],
    only_new: bool,
    platform: str | None,
    like: Path | None,
    max_kb: int | None,
    certificate: Path | None,
    key: Path | None,
    folder: Path,
) -> object:
    """Write out the approved edits, each beside its control, and start their experiment."""
    if bool(certificate) != bool(key):
        raise click.UsageError("--certificate and --key go together.")
    workspace = Workspace(folder)
    own = Credentials(certificate.read_bytes(), key.read_bytes()) if certificate and key else None
    with progress("Exporting") as update:
        bundle = export_approved(
            workspace,
            output=Output(output, as_folder=output is not None and output.suffix.lower() != ".zip"),
            ad_ids=ad_ids,
            only_new=only_new,
            platform=platform,
            like=like,
            max_bytes=max_kb and max_kb * 1000,
            credentials=own,
            progress=update,
        )
    say(f"Wrote {bundle.copy}. Ads: {bundle.ads:,}, each as a control and its variants.")
    for reason in bundle.left_out:
        say(f"Left out: {reason}")
    for line in (*bundle.notes, *bundle.licences, *filter(None, [bundle.sheet])):
        say(line)
    for experiment in bundle.experiments:
        say(f'\nIts variants are tested in the experiment "{experiment.name}".')
        say("\n".join(awaited(workspace, experiment)))
    return {
        "path": bundle.copy,
        "files": bundle.files,
        "left_out": bundle.left_out,
        "notes": bundle.notes,
        "experiments": bundle.experiments,
    }
