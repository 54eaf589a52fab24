"""`adsee jobs`."""

from dataclasses import asdict
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table
from adsee_engine.jobs import queue as workflow
from adsee_engine.jobs.worker import run_next
from db.queries.jobs import items_of, recent_jobs
from db.workspace import Workspace

SHOWN = 20


@click.command()
@click.option("--cancel", type=int, metavar="ID", help="Stop this job, keeping what it finished.")
@click.option("--retry", type=int, metavar="ID", help="Queue what this job left undone.")
@click.option("--run", is_flag=True, help="Work through the queue here, with no dashboard.")
@workspace_option
@json_option
def jobs(cancel: int | None, retry: int | None, run: bool, folder: Path, as_json: bool) -> None:
    """List recent jobs, with the reason for each failure."""
    workspace = Workspace(folder)
    if cancel is not None:
        workflow.cancel(workspace, cancel)
    if retry is not None:
        workflow.retry(workspace, retry)
    while run and run_next(workspace):
        click.echo("Finished a job.", err=True)
    with workspace.read() as connection:
        listed = recent_jobs(connection, SHOWN)
        failures = {job.id: items_of(connection, job.id, "failed", job.failed) for job in listed}
    if as_json:
        print_json({"jobs": [asdict(job) | {"failures": failures[job.id]} for job in listed]})
        return
    print_table(
        ["Job", "Kind", "Status", "Done", "Failed", "Of", "Reason"],
        [(j.id, j.kind, j.status, j.done, j.failed, j.total, j.reason) for j in listed],
    )
    if rows := [(job, item.item, item.reason) for job, items in failures.items() for item in items]:
        click.echo()
        print_table(["Job", "Failed item", "Reason"], rows)
