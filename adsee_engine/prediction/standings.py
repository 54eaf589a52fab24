"""Rank contenders by their scores on the same splits, and say which can be told apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from adsee_engine.prediction.contenders import CONTENDERS, REFERENCES, Question

SplitScores = Mapping[str, Sequence[Mapping[str, float]]]  # by contender, split and measure
Place = Literal["best", "level", "behind", "ahead"]
_HELD_OVER_SEEN = 1 / 4
_REFERENCES = {"ridge": "ridge regression", "category_mean": "the category mean"}
_RELATIONS = {  # of the best contender to a reference in that place
    "ahead": ("clearly loses to", " and "),
    "level": ("cannot be told apart from", " or "),
    "behind": ("clearly beats", " and "),
}


@dataclass(frozen=True)
class Measure:
    label: str
    form: str
    higher_is_better: bool = True
    bounds: tuple[float, float] = (-1, 1)


MEASURES = {
    "spearman": Measure("Spearman", "z.3f"),
    "kendall": Measure("Kendall", "z.3f"),
    "pearson": Measure("Pearson", "z.3f"),
    "ndcg_10": Measure("NDCG@10", ".3f", bounds=(0, 1)),
    "ndcg_50": Measure("NDCG@50", ".3f", bounds=(0, 1)),
    "mae": Measure("MAE", ".4f", higher_is_better=False, bounds=(0, np.inf)),
    "mape": Measure("MAPE", ".1%", higher_is_better=False, bounds=(0, np.inf)),
}
PLACES: dict[Place, str] = {
    "best": "Best mean",
    "level": "Not told apart from the best",
    "behind": "Clearly behind the best",
    "ahead": "Clearly ahead of the best",
}


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Standing:
    contender: str
    label: str
    reference: bool
    place: Place  # against the best contender that is no reference
    measures: dict[str, Interval]


@dataclass(frozen=True)
class Standings:
    verdict: str
    rows: list[Standing]  # the best first, and the references last


def interval(values: np.ndarray, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
    """95%, by Nadeau and Bengio's corrected t: splits share ads, so more seeds cannot close it."""
    from scipy.special import stdtrit  # slow to import, and no empty page should wait for it

    error = values.std(ddof=1) * np.sqrt(1 / len(values) + _HELD_OVER_SEEN)
    margin = stdtrit(len(values) - 1, 0.975) * error
    return Interval(*np.clip(values.mean() + np.array([0, -margin, margin]), *bounds).tolist())


def standings(question: Question, scores: SplitScores, by: str = "spearman") -> Standings:
    """Places come from differences split by split, in which the luck of a split cancels."""

    def values(key: str, measure: str) -> np.ndarray:
        return np.array([split[measure] for split in scores[key]])

    def merit(key: str) -> np.ndarray:
        return values(key, by) * (1 if MEASURES[by].higher_is_better else -1)

    ranked = sorted((k for k in question.contenders if k in scores), key=lambda k: -merit(k).mean())
    if not ranked:
        return Standings("None of these has been scored.", [])

    def standing(key: str) -> Standing:
        gap = interval(merit(key) - merit(ranked[0]))
        place: Place = "behind" if gap.high < 0 else "ahead" if gap.low > 0 else "level"
        return Standing(
            key,
            CONTENDERS[key].label,
            key in REFERENCES,
            "best" if key == ranked[0] else place,
            {name: interval(values(key, name), m.bounds) for name, m in MEASURES.items()},
        )

    rows = [standing(key) for key in (*ranked, *REFERENCES) if key in scores]
    return Standings(_verdict(rows, MEASURES[by].label), rows)


def _verdict(rows: list[Standing], measure: str) -> str:
    best, *others = (row for row in rows if not row.reference)
    level = sum(row.place == "level" for row in others)
    leads = f"“{best.label}” has the best mean {measure}"
    if not others:
        first = f"Only “{best.label}” has been scored."
    elif level == len(others):
        first = f"These {level + 1} cannot be told apart on these ads. {leads}, which may be luck."
    elif level:
        first = f"{leads}, but {level} of the other {len(others)} cannot be told apart from it."
    else:
        first = f"{leads}, and is clearly ahead of the rest."
    against = [
        f"{relation} {joiner.join(names)}"
        for place, (relation, joiner) in _RELATIONS.items()
        if (names := [_REFERENCES[r.contender] for r in rows if r.reference and r.place == place])
    ]
    return f"{first} It {', and '.join(against)}." if against else first
