"""What changes do: the lift predicted for them, those that win, and what tests measured."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import sqlalchemy as sa

from adsee_engine.editing.kinds import FACE
from adsee_engine.editing.variant import CHANGES, NO_BASIS
from adsee_engine.errors import EditRefusedError, InputError, ModelUnavailableError
from adsee_engine.experiments.estimate import Estimate
from adsee_engine.jobs import queue
from adsee_engine.jobs.queue import Batch, Progress, Save, Work
from adsee_engine.prediction.effects.tests import measured_slopes
from adsee_engine.search.request import Request
from adsee_engine.workflows.creatives import load_creative
from adsee_engine.workflows.enhance import SearchBasis, tested_pairs
from adsee_engine.workflows.models import require_model
from adsee_engine.workflows.variants import find_ad
from db.queries.effects import (
    Searched,
    Trial,
    add_trials,
    editable_sample,
    searched_ads,
    trials_in_use,
)
from db.queries.experiment_counts import MeasuredVariant, measured_variants
from db.queries.features import category_key
from db.queries.models import active_model
from db.workspace import Workspace

TRIAL_ADS = 20
_MOST_DIRECTIONS = 10  # of an editor's, as in the paper's figure 2
_BINS = 30


@dataclass(frozen=True)
class MeasuredChange:
    """The lift for one unit of a change, as fractions, with its 95% interval."""

    category: str | None  # None for all categories together
    direction: str
    pairs: int  # that moved along it
    lift: float
    low: float
    high: float | None


@dataclass(frozen=True)
class Spread:
    """How one predicted figure is spread over some ads."""

    name: str
    ads: int
    mean: float
    quantiles: list[float]  # at 5, 25, 50, 75 and 95%

    @classmethod
    def of(cls, name: str, values: list[float]) -> "Spread":
        quantiles = np.percentile(values, [5, 25, 50, 75, 95]).tolist()
        return cls(name, len(values), fmean(values), quantiles)


@dataclass(frozen=True)
class KindProposed:
    kind: str
    proposed: int
    with_evidence: int
    recommended: int


@dataclass(frozen=True)
class Effects:
    predicted: Spread | None  # lift, with 0 for an ad whose original was kept
    histogram: list[tuple[float, int]]  # each bin's middle, and its ads
    by_category: list[Spread]
    coefficients: list[Spread]  # each change's size, among the proposed variants of its kind
    one_at_a_time: list[Spread]  # lift by direction
    best_sizes: dict[str, float]  # the mean coefficient that each of those searches chose
    measured: list[MeasuredChange]
    simulated: bool  # the predictions
    measured_simulated: bool
    unpredicted: int  # edits that were proposed with no predicted lift
    kinds: list[KindProposed]


def effects(connection: sa.Connection) -> Effects:
    searched, trials = searched_ads(connection), trials_in_use(connection)
    firsts = (ad for ad in searched if ad.place == 1)
    predicted = [(ad.category, lift) for ad in firsts if (lift := ad.predicted_lift) is not None]
    model, lifts = active_model(connection), [lift for _, lift in predicted]
    measured = measured_variants(connection)
    counts, edges = np.histogram(lifts, _BINS)
    by_kind = defaultdict(list)
    for each in (each for each in searched if each.changes):
        by_kind[each.kind].append(each)
    sizes = _spreads((trial.direction, trial.coefficient) for trial in trials)
    return Effects(
        Spread.of("all", lifts) if lifts else None,
        list(zip(((edges[1:] + edges[:-1]) / 2).tolist(), counts.tolist(), strict=True)),
        _spreads((category_key(category), lift) for category, lift in predicted if category),
        _spreads(size for of_kind in by_kind.values() for size in _sizes(of_kind)),
        _spreads((trial.direction, trial.predicted_lift) for trial in trials),
        {spread.name: spread.mean for spread in sizes},
        measured_changes(measured),
        any(ad.simulated for ad in searched) or bool(model and model.simulated),
        any(edit.simulated for edit in measured),
        sum(bool(ad.changes) and ad.predicted_lift is None for ad in searched),
        [
            KindProposed(
                kind,
                len(of_kind),
                sum(each.basis != NO_BASIS for each in of_kind),
                sum(each.verdict == "recommended" for each in of_kind),
            )
            for kind, of_kind in sorted(by_kind.items(), key=lambda each: -len(each[1]))
        ],
    )


def _sizes(of_kind: list[Searched]) -> Iterable[tuple[str, float]]:
    """A colour's name is no size."""
    numbers = [{n: v for n, v in e.changes.items() if not isinstance(v, str)} for e in of_kind]
    names = dict.fromkeys(name for sizes in numbers for name in sizes)
    return ((name, sizes.get(name, 0)) for sizes in numbers for name in names)


def measured_changes(measured: list[MeasuredVariant]) -> list[MeasuredChange]:
    pairs, found = tested_pairs(measured), []
    tested = {name for pair in pairs for name, size in pair.sizes.items() if size}
    names = [name for name in dict.fromkeys([*CHANGES, *sorted(tested)]) if name in tested]
    for category in (None, *sorted({pair.category for pair in pairs} - {""})) if names else ():
        own = [pair for pair in pairs if category in (None, pair.category)]
        slopes, covariance = measured_slopes(pairs, names, category).posterior()
        for name, slope, variance in zip(names, slopes, covariance.diagonal(), strict=True):
            if count := sum(bool(pair.sizes.get(name)) for pair in own):
                lift, interval = float(np.expm1(slope)), Estimate(slope, variance**0.5).interval()
                found.append(MeasuredChange(category, name, count, lift, *interval))
    return found


@dataclass(frozen=True)
class TryDirections(Work):
    """Search one ad once for each direction, with the others held still."""

    kind = "trials"
    procedure: str | None = None

    def run(self, batch: Batch) -> Save:
        from adsee_engine.search.evolving import Search
        from adsee_engine.search.verdicts import prepare_search

        workspace, [ad_id], trials = batch.workspace, batch.items, []
        basis = SearchBasis.read(workspace, Request(procedure=self.procedure, kinds=[FACE]))
        task = basis.task(workspace, find_ad(workspace, ad_id))
        creative, faces = load_creative(workspace, task.picture.digest), task.found.faces
        whole = prepare_search(
            creative,
            task.known,
            basis.predictor,
            basis.pairs,
            basis.settings,
            basis.request,
            faces=faces,
        )
        if basis.model is None or not whole.effects.has_evidence:
            raise ModelUnavailableError("No model has learned anything about faces yet.")
        for name in whole.editor.names[:_MOST_DIRECTIONS]:
            with suppress(EditRefusedError):  # this face cannot take that direction
                search = Search(whole.editor, whole.original, whole.effects, [name])
                best = basis.settings.part("procedure")(search, 0)
                size = best.sizes.get(name, 0) if best.basis != NO_BASIS else 0
                lift = best.predicted_lift or 0
                trials.append(Trial(basis.model.id, ad_id, name, size, lift))
        return lambda connection: add_trials(connection, trials)


def start_trials(workspace: Workspace) -> int:
    return queue.enqueue(workspace, TryDirections(), _trial_ads(workspace, TRIAL_ADS))


def try_directions_here(
    workspace: Workspace, ads: int, procedure: str | None, progress: Progress | None = None
) -> None:
    ad_ids = _trial_ads(workspace, ads)
    queue.run_here(workspace, TryDirections(procedure), ad_ids, progress=progress)


def _trial_ads(workspace: Workspace, count: int) -> list[str]:
    with workspace.read() as connection:
        require_model(connection)
        if ad_ids := editable_sample(connection, count):
            return ad_ids
    raise InputError("No ad has a face that can be edited.")


def _spreads(named: Iterable[tuple[str, float]]) -> list[Spread]:
    groups = defaultdict(list)
    for name, value in named:
        groups[name].append(value)
    return sorted((Spread.of(*group) for group in groups.items()), key=lambda each: -each.mean)
