"""The options that say how to read a log and how a test was planned."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import together
from adsee_engine.cli.read_options import chosen_read_options, read_options
from adsee_engine.counts.logs import ROLES
from adsee_engine.counts.options import ReadOptions
from adsee_engine.experiments.planning import Plan

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

log_options = together(
    [click.argument("files", nargs=-1, required=True, type=FILE), read_options(ROLES)]
)

plan_options = together(
    [
        click.option("--control", metavar="ARM", help="The arm that the others are compared with."),
        click.option("--planned-days", type=int, help="How long the test was planned to run."),
        click.option(
            "--smallest-lift", type=float, help="The smallest lift that matters.  [default: 0.05]"
        ),
        click.option(
            "--random-split/--no-random-split",
            default=None,
            help="Whether the platform split the traffic at random.",
        ),
        click.option("--control-share", type=float, help="Of a random split that is not even."),
        click.option(
            "--finished/--running", default=None, help="Whether the test has ended as planned."
        ),
    ]
)


def chosen_log_options(given: dict[str, Any]) -> ReadOptions:
    return chosen_read_options(given, ROLES)


def chosen_plan_fields(given: dict[str, Any]) -> dict[str, Any]:
    return {f.name: given[f.name] for f in fields(Plan) if given[f.name] is not None}
