"""The options that say how to read an impression log, and what to score creatives for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import together
from adsee_engine.cli.read_options import chosen_read_options, read_options
from adsee_engine.counts.options import ReadOptions
from adsee_engine.prediction.clicks.columns import ROLES
from adsee_engine.prediction.clicks.log import AD_ID, AD_TYPE, NO_GROUP, PUBLISHER, USER

_GROUPS = {
    "publisher": (PUBLISHER, "Describes where it was shown."),
    "user": (USER, "Describes who saw it."),
    "ad_group": (AD_ID, "Groups ads, as an ad set or an agency does."),
    "ad_type": (AD_TYPE, "Describes the kind of ad."),
    "ignore": (NO_GROUP, "Is not to be used."),
}
_WANTED = {
    "placement": (PUBLISHER, "Such as Feed, or site=news.example."),
    "audience": (USER, "Such as female, or age=18-34."),
    "ad_type": (AD_TYPE, "Such as 300x250, or category=Travel."),
}


def _repeatable(options: dict[str, tuple[str, str]], metavar: str) -> list[Any]:
    return [
        click.option(
            f"--{name.replace('_', '-')}",
            multiple=True,
            metavar=metavar,
            help=f"{about} Repeatable.",
        )
        for name, (_, about) in options.items()
    ]


log_options = together(
    [
        click.argument("files", nargs=-1, type=click.Path(True, dir_okay=False, path_type=Path)),
        read_options(ROLES),
        *_repeatable(_GROUPS, "COLUMN"),
    ]
)

scoring_options = together(
    [
        *_repeatable(_WANTED, "VALUE"),
        click.option("--advertiser", help="Whose the files are."),
        click.option("--campaign", help="The campaign that the files will run in."),
    ]
)


def chosen_log_options(given: dict[str, Any]) -> ReadOptions:
    groups = {column: group for name, (group, _) in _GROUPS.items() for column in given[name]}
    return replace(chosen_read_options(given, ROLES), groups=groups)


def wanted_values(given: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    return {group: given[name] for name, (group, _) in _WANTED.items()}
