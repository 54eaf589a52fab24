"""The options that say how to read a log and how a test was planned."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import together
from adsee_engine.errors import InputError
from adsee_engine.experiments.log_columns import ROLES, LogOptions
from adsee_engine.experiments.merging import OVERLAPS
from adsee_engine.experiments.planning import Plan
from adsee_engine.tables import DATE_ORDERS, DECIMAL_MARKS

DAY = click.DateTime(["%Y-%m-%d"])


log_options = together(
    [
        click.argument(
            "files",
            nargs=-1,
            required=True,
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
        ),
        *(
            click.option(f"--{role}", metavar="COLUMN", help=f"{label}.")
            for role, label in ROLES.items()
        ),
        click.option("--sheet", help="Read only this sheet of a workbook."),
        click.option(
            "--date-order", type=click.Choice(DATE_ORDERS), help="How to read 03/04/2027."
        ),
        click.option("--decimal-mark", type=click.Choice(DECIMAL_MARKS), help="How to read 1.234."),
        click.option("--from", "first_day", type=DAY, help="The first day of a log with no dates."),
        click.option("--to", "last_day", type=DAY, help="Its last day."),
        click.option(
            "--overlap",
            type=click.Choice(OVERLAPS),
            help="What later counts do to earlier ones for the same ad and day.",
        ),
    ]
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


def chosen_log_options(given: dict[str, Any]) -> LogOptions:
    first, last = (given[name] and given[name].date() for name in ("first_day", "last_day"))
    if bool(first) != bool(last) or (first and first > last):
        raise InputError("Give --from and --to together, the earlier day first.")
    columns = {role: given[role] for role in ROLES}
    answers = {name: given[name] for name in ("sheet", "date_order", "decimal_mark", "overlap")}
    return LogOptions(columns, first_day=first, last_day=last, **answers)


def chosen_plan_fields(given: dict[str, Any]) -> dict[str, Any]:
    return {f.name: given[f.name] for f in fields(Plan) if given[f.name] is not None}
