"""`adsee clicks`."""

from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.click_options import (
    chosen_log_options,
    log_options,
    scoring_options,
    wanted_values,
)
from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table, progress
from adsee_engine.errors import InputError
from adsee_engine.prediction.clicks.bids import Bid
from adsee_engine.prediction.clicks.library import KnownAd
from adsee_engine.prediction.clicks.log import GROUPS
from adsee_engine.workflows.clicks import words
from db.queries.clicks import find_log
from db.workspace import Workspace


@click.group()
@workspace_option
@json_option
def clicks(**_passed_on: object) -> None:
    """Predict clicks for a placement and audience, for ads with no history too."""


@clicks.command()
@log_options
@click.option("--delivery", is_flag=True, help="Learn from the counts imported with the ads.")
@click.option("--simulated", is_flag=True, help="Label the log's counts as made up.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@workspace_option
@json_option
def train(
    files: tuple[Path, ...],
    delivery: bool,
    simulated: bool,
    seed: int,
    folder: Path,
    as_json: bool,
    **given: Any,
) -> None:
    """Train on a log of impressions or counts, and report on held-out days.

    With no FILES, it uses the last log again, or else the counts imported with the ads.
    """
    from adsee_engine.prediction.clicks.reading import read_click_log
    from adsee_engine.workflows.clicks.logs import store_log
    from adsee_engine.workflows.clicks.training import train_click_model

    if files and delivery:
        raise InputError("Give a log or --delivery, not both.")
    if not files and (simulated or any(given.values())):
        raise InputError("These options say how to read a log. Give its file too.")
    log_hash = None
    if files:
        with progress("Reading the log"):
            read = read_click_log(files, chosen_log_options(given))
        log_hash = store_log(Workspace(folder, create=True), read, simulated=simulated)
        del read  # training needs the memory
    workspace = Workspace(folder)
    if not files and not delivery:
        with workspace.read() as connection:
            log_hash = last.file_hash if (last := find_log(connection)) else None
    with progress("Reading pictures, then training") as update:
        save = train_click_model(workspace, log_hash, seed=seed, progress=update)
    with workspace.write() as connection:
        save(connection)
    _print_report(workspace, as_json=as_json)


@clicks.command()
@workspace_option
@json_option
def report(folder: Path, as_json: bool) -> None:
    """Show how the model did on new ads, with picture features and without."""
    _print_report(Workspace(folder), as_json=as_json)


@clicks.command()
@click.argument("creatives", nargs=-1, required=True)
@scoring_options
@workspace_option
@json_option
def score(creatives: tuple[str, ...], folder: Path, as_json: bool, **given: Any) -> None:
    """Predict the click rate of CREATIVES: files, or the ids of ads."""
    _print_scores(Workspace(folder), list(creatives), [], given, as_json=as_json)


@clicks.command()
@click.argument("offers", nargs=-1, required=True, metavar="CREATIVE=BID...")
@scoring_options
@workspace_option
@json_option
def rank(offers: tuple[str, ...], folder: Path, as_json: bool, **given: Any) -> None:
    """Rank by expected revenue for a thousand impressions (eCPM).

    A bid is cpm:2.50, cpc:0.40, or cpa:20@0.05 where 5% of clicks convert.
    """
    if bare := [offer for offer in offers if "=" not in offer]:
        raise InputError(f'"{bare[0]}" has no bid. Write it like {bare[0]}=cpc:0.40.')
    creatives, bids = zip(*(offer.rsplit("=", 1) for offer in offers), strict=True)
    parsed = list(map(Bid.parse, bids))
    _print_scores(Workspace(folder), list(creatives), parsed, given, as_json=as_json)


def _print_report(workspace: Workspace, *, as_json: bool) -> None:
    from adsee_engine.workflows.clicks.logs import require_click_model

    model = require_click_model(workspace)
    found = model.report
    if as_json:
        print_json({"model_id": model.id, "simulated": model.simulated, **found})
        return
    lines = [*found["log_notes"], words.learned_from(found)]
    lines += [f"{GROUPS[g]}: {', '.join(names)}" for g, names in found["features"].items() if names]
    lines += ["", *filter(None, [found["split"]]), words.verdict(found)[0], *found["notes"]]
    click.echo("\n".join([*lines, *[words.SIMULATED] * model.simulated]))
    for name, tested in found["slices"].items():
        click.echo(f"\n{words.SLICES[name]}: {words.slice_size(tested)}")
        if tested["results"]:
            print_table(*words.result_table(found, name))
    if found["slices"] and found["pictures"]:
        click.echo(f"\n{words.ABOUT_TESTS}")
    if found["selected"]:
        click.echo(f"\nSelected features: {', '.join(words.selected_labels(found))}.")
    if new := found["new_ads"]:
        click.echo("\nOf those running each day, the share that is new since the test began:")
        shares = ([f"{share:.1%}" for share in each] for each in new["shares"].values())
        header = ["Day", *(f"{level.capitalize()}s" for level in new["shares"])]
        print_table(header, zip(new["days"], *shares, strict=True))


def _print_scores(
    workspace: Workspace, creatives: list[str], bids: list[Bid], given: Any, *, as_json: bool
) -> None:
    from adsee_engine.workflows.clicks.scores import score_creatives

    owner = KnownAd(advertiser=given["advertiser"] or "", campaign=given["campaign"] or "")
    with progress("Scoring") as update:
        result = score_creatives(
            workspace,
            creatives,
            wanted=wanted_values(given),
            owner=owner,
            bids=bids,
            progress=update,
        )
    if as_json:
        print_json(result)
        return
    where = ", ".join(f"{name} {value}" for name, value in result.settings.items())
    click.echo(f"Predicted, not measured, for {where or 'your usual traffic'}:\n")
    rows = [
        [
            each.creative,
            "new" if each.new else "has run",
            f"{each.predicted_click_rate:.2%}",
            *([f"{each.bid.amount:g} {each.bid.pricing}", f"{each.ecpm:.2f}"] if each.bid else []),
        ]
        for each in result.scores
    ]
    print_table(["Creative", "History", "Click rate", *["Bid", "eCPM"] * bool(bids)], rows)
    if not result.uses_pictures and any(each.new for each in result.scores):
        click.echo(f"\n{words.NO_PICTURES}")
    if result.simulated:
        click.echo(f"\n{words.SIMULATED}")
