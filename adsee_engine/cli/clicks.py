"""`adsee clicks`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import answering, json_option, together, workspace_option
from adsee_engine.cli.output import print_table, progress, say
from adsee_engine.cli.read_options import chosen_read_options, read_options
from adsee_engine.errors import InputError
from adsee_engine.prediction.placement import words
from adsee_engine.prediction.placement.columns import ROLES
from adsee_engine.prediction.placement.library import KnownAd
from adsee_engine.prediction.placement.log import AD_ID, AD_TYPE, GROUPS, NO_GROUP, PUBLISHER, USER
from adsee_engine.prediction.placement.model import Bid
from db.workspace import Workspace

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


scoring_options = together(
    [
        *_repeatable(_WANTED, "VALUE"),
        click.option("--advertiser", help="Whose the files are."),
        click.option("--campaign", help="The campaign that the files will run in."),
    ]
)


@click.group()
@workspace_option
@json_option
def clicks(**_passed_on: object) -> None:
    """Predict clicks for a placement and audience, for ads with no history too."""


@clicks.command()
@click.argument("files", nargs=-1, type=click.Path(True, dir_okay=False, path_type=Path))
@read_options(ROLES)
@together(_repeatable(_GROUPS, "COLUMN"))
@click.option("--delivery", is_flag=True, help="Learn from the counts imported with the ads.")
@click.option("--simulated", is_flag=True, help="Label the log's counts as made up.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@answering
def train(
    files: tuple[Path, ...],
    delivery: bool,
    simulated: bool,
    seed: int,
    folder: Path,
    **given: Any,
) -> object:
    """Train on a log of impressions or counts, and report on held-out days.

    With no FILES, it uses the last log again, or else the counts imported with the ads.
    """
    from adsee_engine.prediction.placement.reading import read_click_log
    from adsee_engine.workflows.train_placement import store_log, train_clicks_here

    if files and delivery:
        raise InputError("Give a log or --delivery, not both.")
    if not files and (simulated or any(given.values())):
        raise InputError("These options say how to read a log. Give its file too.")
    log_hash = None
    if files:
        groups = {column: group for name, (group, _) in _GROUPS.items() for column in given[name]}
        with progress("Reading the log"):
            read = read_click_log(files, replace(chosen_read_options(given, ROLES), groups=groups))
        log_hash = store_log(Workspace(folder, create=True), read, simulated=simulated)
        del read  # training needs the memory
    workspace = Workspace(folder)
    with progress("Reading pictures, then training") as update:
        train_clicks_here(workspace, log_hash, delivery=delivery, seed=seed, progress=update)
    return _print_report(workspace)


@clicks.command()
@answering
def report(folder: Path) -> object:
    """Show how the model did on new ads, with picture features and without."""
    return _print_report(Workspace(folder))


@clicks.command()
@click.argument("creatives", nargs=-1, required=True)
@scoring_options
@answering
def score(creatives: tuple[str, ...], folder: Path, **given: Any) -> object:
    """Predict the click rate of CREATIVES: files, or the ids of ads."""
    return _print_scores(Workspace(folder), list(creatives), [], given)


@clicks.command()
@click.argument("offers", nargs=-1, required=True, metavar="CREATIVE=BID...")
@scoring_options
@answering
def rank(offers: tuple[str, ...], folder: Path, **given: Any) -> object:
    """Rank by expected revenue for a thousand impressions (eCPM).

    A bid is cpm:2.50, cpc:0.40, or cpa:20@0.05 where 5% of clicks convert.
    """
    if bare := [offer for offer in offers if "=" not in offer]:
        raise InputError(f'"{bare[0]}" has no bid. Write it like {bare[0]}=cpc:0.40.')
    creatives, bids = zip(*(offer.rsplit("=", 1) for offer in offers), strict=True)
    parsed = list(map(Bid.parse, bids))
    return _print_scores(Workspace(folder), list(creatives), parsed, given)


def _print_report(workspace: Workspace) -> object:
    from adsee_engine.workflows.train_placement import require_click_model

    model = require_click_model(workspace)
    found = model.report
    lines = [*found["log_notes"], words.learned_from(found)]
    lines += [f"{GROUPS[g]}: {', '.join(names)}" for g, names in found["features"].items() if names]
    lines += ["", *filter(None, [found["split"]]), words.verdict(found)[0], *found["notes"]]
    say("\n".join([*lines, *[words.SIMULATED] * model.simulated]))
    for name, tested in found["slices"].items():
        say(f"\n{words.SLICES[name]}: {words.slice_size(tested)}")
        if tested["results"]:
            print_table(*words.result_table(found, name))
    if found["slices"] and found["pictures"]:
        say(f"\n{words.ABOUT_TESTS}")
    if found["selected"]:
        say(f"\nSelected features: {', '.join(words.selected_labels(found))}.")
    if new := found["new_ads"]:
        say("\nOf those running each day, the share that is new since the test began:")
        shares = ([f"{share:.1%}" for share in each] for each in new["shares"].values())
        header = ["Day", *(f"{level.capitalize()}s" for level in new["shares"])]
        print_table(header, zip(new["days"], *shares, strict=True))
    return {"model_id": model.id, "simulated": model.simulated, **found}


def _print_scores(
    workspace: Workspace, creatives: list[str], bids: list[Bid], given: Any
) -> object:
    from adsee_engine.workflows.score_placement import score_creatives

    owner = KnownAd(advertiser=given["advertiser"] or "", campaign=given["campaign"] or "")
    wanted = {group: given[name] for name, (group, _) in _WANTED.items()}
    with progress("Scoring") as update:
        result = score_creatives(
            workspace, creatives, wanted=wanted, owner=owner, bids=bids, progress=update
        )
    where = ", ".join(f"{name} {value}" for name, value in result.settings.items())
    say(f"Predicted, not measured, for {where or 'your usual traffic'}:\n")
    rows = [
        [
            each.creative,
            "new" if each.new else "has run",
            f"{each.predicted_click_rate:.2%}",
            *([f"{each.bid.amount:g} {each.bid.pricing}", f"{each.ecpm:.2f}"] if each.bid else []),
        ]
        for each in result.scores
    ]
    print_table(["Creative", "History", "CTR", *["Bid", "eCPM"] * bool(bids)], rows)
    if not result.uses_pictures and any(each.new for each in result.scores):
        say(f"\n{words.NO_PICTURES}")
    if result.simulated:
        say(f"\n{words.SIMULATED}")
    return result
