"""`adsee enhance` and `adsee effects`."""

from collections import defaultdict
from dataclasses import astuple
from pathlib import Path

import click

from adsee_engine.cli.options import answering, editor_option
from adsee_engine.cli.output import print_table, progress, say
from adsee_engine.editing.kinds import LABELS
from adsee_engine.editing.variant import CHANGES
from adsee_engine.faces.names import MEASURES
from adsee_engine.search.request import Request
from adsee_engine.settings import CHOICES
from db.queries.goal import read_goal
from db.workspace import Workspace


@click.command()
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Repeatable. All ads by default.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(LABELS, case_sensitive=False),
    help="Repeatable. Every kind by default, or the face alone with --direction.",
)
@click.option(
    "--direction",
    "directions",
    multiple=True,
    type=click.Choice(CHANGES, case_sensitive=False),
    metavar="NAME",
    help=f"Of a face, among {', '.join(MEASURES)}. Repeatable. All but light by default.",
)
@click.option(
    "--strength", default=1.0, show_default=True, help="Of a face edit, in standard deviations."
)
@click.option(
    "--procedure",
    type=click.Choice(CHOICES["procedure"]),
    help="The paper's are for study: they take minutes an ad, and replace the person.",
)
@click.option("--seed", default=0, show_default=True)
@editor_option
@answering
def enhance(
    ad_ids: tuple[str, ...],
    kinds: tuple[str, ...],
    directions: tuple[str, ...],
    strength: float,
    procedure: str | None,
    seed: int,
    editor: str | None,
    folder: Path,
) -> object:
    """Propose up to three variants for each creative, the most promising first."""
    workspace = Workspace(folder)
    request = Request(directions or None, strength, procedure, seed, editor, kinds or None)
    from adsee_engine.workflows.enhance import enhance_ads

    with progress("Enhancing") as update:
        batch = enhance_ads(workspace, ad_ids, request, progress=update)
    sharing = defaultdict(list)
    for edit in batch.edits:
        sharing[edit.edit_id].append(edit)
    rows = [
        (
            edit.ad_id + f" and {len(others):,} more" * bool(others),
            f"{edit.verdict}, already {edit.decision}" if edit.decision else edit.verdict,
            ""
            if edit.low is None
            else f"{edit.predicted_lift:+.1%} ({edit.low:+.1%} to {edit.high:+.1%})",
            edit.description or edit.reason,
            edit.image,
        )
        for edit, *others in sharing.values()
    ]
    print_table(
        ["Ad", "Verdict", "Predicted lift (95% interval)", "Variant", "Picture"],
        [*rows, *((ad_id, "failed", "", reason, "") for ad_id, reason in batch.failed.items())],
    )
    basis = " These come from simulated clicks." * batch.simulated
    say(f"\nA predicted lift is not a measured one: run a test to confirm it.{basis}")
    if clicks_only := workspace.query(read_goal).clicks_only:
        say(clicks_only)
    return batch


@click.command()
@click.option(
    "--one-at-a-time",
    "count",
    type=click.IntRange(min=1),
    metavar="ADS",
    help="First search so many ads once for each direction, with the others held still.",
)
@click.option("--procedure", type=click.Choice(CHOICES["procedure"]), help="For those searches.")
@answering
def effects(count: int | None, procedure: str | None, folder: Path) -> object:
    """Sum up the predicted lifts, the winning directions, and what tests have measured."""
    from adsee_engine.workflows import effects as studying

    workspace = Workspace(folder)
    if count:
        with progress("Trying each direction") as update:
            studying.try_directions_here(workspace, count, procedure, update)
    found = workspace.query(studying.effects)
    source = ", from simulated clicks" * found.simulated
    overall = [found.predicted] if found.predicted else []
    tables = {
        f"Predicted lift{source}": ([*overall, *found.by_category], "+.1%"),
        "Size among variants of its kind": (found.coefficients, "+.2f"),
        f"Predicted lift of one direction{source}": (found.one_at_a_time, "+.1%"),
    }
    for title, (spreads, form) in tables.items():
        if spreads:
            rows = [
                (s.name, s.ads, *(format(v, form) for v in (s.mean, *s.quantiles))) for s in spreads
            ]
            print_table([title, "Ads", "Mean", "5%", "25%", "Median", "75%", "95%"], rows)
            say()
    if found.kinds:
        print_table(["Kind", "Proposed", "With evidence", "Recommended"], map(astuple, found.kinds))
        say()
    if found.measured:
        title = "Measured lift for one unit" + ", simulated" * found.measured_simulated
        measured = [
            (
                n.direction,
                n.category or "all",
                n.pairs,
                f"{n.lift:+.1%}",
                f"{n.low:+.1%} to {n.high:+.1%}",
            )
            for n in found.measured
        ]
        print_table([title, "Category", "Pairs", "Lift", "95% interval"], measured)
    elif not overall and not found.one_at_a_time and not found.coefficients:
        say("There is nothing to sum up yet. Run `adsee enhance` first.")
    return found
