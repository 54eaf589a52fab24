"""`adsee export`."""

import shutil
import zipfile
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, progress
from adsee_engine.creatives.signing import Credentials
from adsee_engine.errors import InputError
from adsee_engine.workflows.reviewing.export import PLATFORM_LIMITS, export_approved
from db.workspace import Workspace

PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A new .zip file, or a new or empty folder. By default, adsee-export-N.zip.",
)
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Only this ad. Repeatable.")
@click.option("--new", "only_new", is_flag=True, help="Only edits that no earlier export holds.")
@click.option("--platform", type=click.Choice(list(PLATFORM_LIMITS)), help="Fit its size limit.")
@click.option("--max-kb", type=click.IntRange(1), help="Fit each file into this many kilobytes.")
@click.option("--certificate", type=PEM_FILE, help="Your C2PA certificate chain, in PEM.")
@click.option("--key", type=PEM_FILE, help="Its private key, in PEM.")
@workspace_option
@json_option
def export(
    output: Path | None,
    ad_ids: tuple[str, ...],
    only_new: bool,
    platform: str | None,
    max_kb: int | None,
    certificate: Path | None,
    key: Path | None,
    folder: Path,
    as_json: bool,
) -> None:
    """Write out the approved edits, each beside its control, with a manifest."""
    if bool(certificate) != bool(key):
        raise click.UsageError("--certificate and --key go together.")
    if output:
        _check_unused(output)
    limits = [PLATFORM_LIMITS.get(platform or ""), max_kb and max_kb * 1000]
    own = Credentials(certificate.read_bytes(), key.read_bytes()) if certificate and key else None
    with progress("Exporting") as update:
        bundle = export_approved(
            Workspace(folder),
            ad_ids=ad_ids,
            only_new=only_new,
            max_bytes=min(filter(None, limits), default=None),
            credentials=own,
            progress=update,
        )
    output = output or Path(f"adsee-export-{bundle.id}.zip")
    _write(bundle.path, output)
    if as_json:
        print_json({"path": output, "files": bundle.files, "left_out": bundle.left_out})
        return
    click.echo(f"Wrote {output}. Ads: {len(bundle.files) // 2:,}, each as a control and an edit.")
    for reason in bundle.left_out:
        click.echo(f"Left out: {reason}")
    for line in bundle.licences:
        click.echo(line)


def _check_unused(output: Path) -> None:
    if output.is_file() or (output.is_dir() and any(output.iterdir())):
        raise InputError(f"{output} already exists. Name a new file or an empty folder with -o.")


def _write(bundle: Path, output: Path) -> None:
    try:
        _check_unused(output)
        output.parent.mkdir(parents=True, exist_ok=True)
        if output.suffix.lower() == ".zip":
            shutil.copyfile(bundle, output)
        else:
            with zipfile.ZipFile(bundle) as archive:
                archive.extractall(output)
    except (OSError, InputError) as error:
        raise InputError(f"The export is kept at {bundle}, but was not copied: {error}") from error
