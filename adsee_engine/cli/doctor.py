"""`adsee doctor`."""

import sys
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, progress

COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.option("--fetch", is_flag=True, help="Download the models that the settings need.")
@workspace_option
@json_option
def doctor(fetch: bool, folder: Path, as_json: bool) -> None:
    """Check the models, the device and the workspace, and say how to mend what is wrong.

    It exits with 1 if it finds a fault. With a note, AdSEE still works.
    """
    from adsee_engine.workflows.doctor import examine

    with progress("Checking") as update:
        findings = examine(folder, fetch=fetch, progress=update)
    faults = sum(finding.level == "fault" for finding in findings)
    if as_json:
        print_json({"faults": faults, "findings": findings})
    else:
        for each in findings:
            level = click.style(f"{each.level:<6}", fg=COLOURS[each.level])
            click.echo(f"{level} {each.subject}: {each.found}")
            if each.mend:
                click.echo(f"       {each.mend}")
        click.echo(f"\nFaults: {faults}." if faults else "\nNo faults.")
    sys.exit(1 if faults else 0)
