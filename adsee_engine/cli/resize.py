"""`adsee resize` and `adsee check`."""

from pathlib import Path

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import progress, say
from adsee_engine.cli.read_options import FILE
from adsee_engine.platforms.formats import FORMATS

_output = click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@click.argument("image", type=FILE, required=False)
@click.option("--aspect", "aspects", multiple=True, metavar="|".join(FORMATS))
@_output
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Stored ads, in place of IMAGE.")
@answering
def resize(
    image: Path | None,
    aspects: tuple[str, ...],
    output: Path | None,
    ad_ids: tuple[str, ...],
    folder: Path,
) -> object:
    """Give IMAGE another format, with its words, logo and subject inside the safe zone.

    A video keeps its sound, and is written as an MP4. With --ad, the formats wait for review
    in the workspace. All four are made unless --aspect names some.
    """
    from adsee_engine.workflows.resize import resize_ads, resize_file
    from db.workspace import Workspace

    if ad_ids and not (image or output):
        with progress("Resizing") as update:
            batch = resize_ads(Workspace(folder), ad_ids, aspects, progress=update)
        say("\n".join([*batch.refused, f"Made {batch.made:,}. Next: adsee review."]))
        return batch
    if ad_ids or not (image and output and len(aspects) == 1):
        raise click.UsageError("Give IMAGE with one --aspect and -o, or else stored ads by --ad.")
    result = resize_file(image, output, aspects[0])
    say(f"Wrote {output}, {result.width}×{result.height}. {' '.join(result.notes)}")
    return result


@click.command()
@click.argument("image", type=FILE)
@_output
@answering
def check(image: Path, output: Path | None) -> object:
    """Say what would be hard to read in IMAGE, and how to fix it. -o marks it on the picture."""
    from adsee_engine.workflows.check import check_file

    checks = check_file(image, output)
    for number, failed in enumerate(checks, start=1):
        say(f"{number}. {failed.fault} {failed.fix}")
    if not checks:
        say("It passes every check.")
    return {"checks": checks}
