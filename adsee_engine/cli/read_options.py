"""The options that say how to read a report of counts, the same for every command that does."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from adsee_engine.cli.options import Command, together
from adsee_engine.counts.options import CHOICES, ROLES, ReadOptions

DAY = click.DateTime(["%Y-%m-%d"])
_ANSWERS = {
    "date_order": "How to read 03/04/2027.",
    "decimal_mark": "How to read 1.234.",
    "repeats": "For identical rows, or the same days from several syncs.",
    "overlap": "For counts that do not fit those already there.",
    "renamed": "Whether new names stand for stored ones that the file lacks.",
}
_ABOUT = {
    "arm": "The version that was shown",
    "ad": "The ad, or in a test what pairs the arms",
    "date": "The day, the time, or a period such as 2027-03",
}


def read_options(roles: Sequence[str]) -> Callable[[Command], Command]:
    """An option for the column of each of these roles, and one for each question."""
    return together(
        [
            *(
                click.option(
                    _flag(role), metavar="COLUMN", help=f"{_ABOUT.get(role, ROLES[role])}."
                )
                for role in roles
            ),
            click.option("--sheet", help="Read only this sheet of a workbook."),
            click.option(
                "--from", "first_day", type=DAY, help="The first day that the report covers."
            ),
            click.option("--to", "last_day", type=DAY, help="Its last day."),
            *(
                click.option(_flag(name), type=click.Choice(CHOICES[name]), help=about)
                for name, about in _ANSWERS.items()
            ),
        ]
    )


def chosen_read_options(given: Mapping[str, Any], roles: Sequence[str]) -> ReadOptions:
    days = {name: given[name] and given[name].date() for name in ("first_day", "last_day")}
    answers = {name: given[name] for name in ("sheet", *_ANSWERS)}
    return ReadOptions({role: given[role] for role in roles}, **days, **answers)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
