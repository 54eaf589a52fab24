"""Load a made-up account's exports into a workspace, and compare what is stored with the truth."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random

import sqlalchemy as sa

from adsee_engine.counts.options import ReadOptions
from adsee_engine.experiments.planning import Plan
from adsee_engine.simulation.exports import awkward_run, headers, plain_run
from adsee_engine.tables import ChoiceNeededError
from adsee_engine.workflows import experiments
from adsee_engine.workflows.importing import import_ads

TOTALS = "SELECT sum(impressions), sum(clicks), round(100 * sum(spend)), sum(conversions) FROM {}"
MOST_CENTS = 25
ABOUT_COUNTS = ("overlap", "renamed", "repeats")


@dataclass
class Played:
    is_plain: bool
    loads: int = 0
    questions: list = field(default_factory=list)  # one for each load that asked anything
    refused: int = 0  # the loads that asked what their counts do to the stored ones
    errors: list = field(default_factory=list)


class _RollBackError(Exception):
    pass


def play(workspace, folder, seed):
    """One run, which leaves the workspace as it was.

    A question about columns gets its true answer. An export that raises a question about its counts
    is set aside, and the run goes on: every later load must still leave the true totals.
    """
    random = Random(seed)
    played = Played(is_plain=random.random() < 0.3)
    with suppress(_RollBackError), workspace.write() as connection:
        load, table = _loader(workspace, as_experiment=random.random() < 0.3)
        counts, money = {}, {}
        for export in (plain_run if played.is_plain else awkward_run)(random):
            (path := folder / f"export-{played.loads}.csv").write_text(
                export.text, encoding="utf-8"
            )
            played.loads += 1
            if not _loaded(load, path, export.layout, played):
                continue
            counts |= export.covered
            money |= export.covered if export.layout.has_money else {}
            truth = [
                sum(figures[at] for figures in (counts, money)[at > 1].values()) for at in range(4)
            ]
            stored = [
                int(total or 0) for total in connection.execute(sa.text(TOTALS.format(table))).one()
            ]
            # Where finer rows are kept, each may have been rounded to the cent.
            is_within_rounding = abs(stored[2] - truth[2]) <= MOST_CENTS
            if stored[:2] + stored[3:] != truth[:2] + truth[3:] or not is_within_rounding:
                played.errors.append(f"Seed {seed}, load {played.loads}: {stored}, not {truth}.")
                break
        raise _RollBackError
    return played


def _loader(workspace, *, as_experiment):
    if not as_experiment:
        return lambda path, options: import_ads(
            workspace, [path], options, simulated=True
        ), "delivery"
    experiment = experiments.create_experiment(workspace, "Ledger", Plan(), simulated=True)

    def load(path, options):
        roles = {
            "ad_id": "ad",
            "ad_name": None,
            "campaign": None,
            "ad_group": None,
            "placement": None,
        }
        columns = {roles.get(role, role): name for role, name in options.chosen.items()}
        options = replace(options, columns={role: name for role, name in columns.items() if role})
        log = experiments.read_for(workspace, experiment, [path], options)
        experiments.load_log(workspace, experiment, log, options)

    return load, "experiment_counts WHERE replaced_by IS NULL"


def _loaded(load, path, layout, played):
    options, asked = ReadOptions(), False
    while True:
        try:
            load(path, options)
        except ChoiceNeededError as question:
            played.questions += [] if asked else [str(question)]
            if question.option in ABOUT_COUNTS or asked:
                played.refused += 1
                return False
            options, asked = _told_everything(path, layout), True
        else:
            return True


def _told_everything(path, layout):
    """As someone would who sees a question with the columns beside it."""
    text, names = path.read_text(encoding="utf-8"), headers()[layout.language]
    header = next(line for line in text.splitlines() if names["impressions"] in line)
    present = header.split(";" if layout.decimal_comma else ",")
    columns = {
        {"day": "date"}.get(meaning, meaning): column
        for meaning, name in names.items()
        if (column := name + " (EUR)" * (meaning == "spend")) in present and meaning != "age"
    }
    return ReadOptions(columns, decimal_mark="comma" if layout.decimal_comma else "point")
