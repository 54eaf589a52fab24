"""The options that say how to read an impression log, and what to score creatives for."""

from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import together
from adsee_engine.experiments.merging import OVERLAPS
from adsee_engine.prediction.clicks.columns import ROLES, ReadOptions
from adsee_engine.prediction.clicks.log import AD_ID, AD_TYPE, NO_GROUP, PUBLISHER, USER
from adsee_engine.tables import DATE_ORDERS, DECIMAL_MARKS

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


read_options = together(
    [
        click.argument("files", nargs=-1, type=click.Path(True, dir_okay=False, path_type=Path)),
        *(click.option(f"--{r}", metavar="COLUMN", help=f"{about}.") for r, about in ROLES.items()),
        *_repeatable(_GROUPS, "COLUMN"),
        click.option("--sheet", help="The workbook's sheet that holds the log."),
        click.option("--date-order", type=click.Choice(DATE_ORDERS), help="For 03/04/2027."),
        click.option("--decimal-mark", type=click.Choice(DECIMAL_MARKS), help="For 1.234."),
        click.option("--overlap", type=click.Choice(OVERLAPS), help="For rows in several files."),
    ]
)

scoring_options = together(
    [
        *_repeatable(_WANTED, "VALUE"),
        click.option("--advertiser", help="Whose the files are."),
        click.option("--campaign", help="The campaign that the files will run in."),
    ]
)


def chosen_read_options(given: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        {role: given[role] for role in ROLES},
        {column: group for name, (group, _) in _GROUPS.items() for column in given[name]},
        **{name: given[name] for name in ("sheet", "date_order", "decimal_mark", "overlap")},
    )


def wanted_values(given: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    return {group: given[name] for name, (group, _) in _WANTED.items()}
