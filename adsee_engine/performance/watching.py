"""How far people watch each video, beside the account's other videos."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from adsee_engine.counts.count import HELD, OUT_OF, VIEWS
from adsee_engine.counts.views import SURE_OF_A_VIEW
from adsee_engine.platforms.column_names import QUARTILES

PLAYED = {views.replace("video", "played"): views for views in QUARTILES}
NAMES = {"hook_rate": "Hook rate", "hold_rate": "Hold rate"}
NAMES |= {name: f"Played to {name.removeprefix('played_')}%" for name in PLAYED}
MAIN_RATES = ("hook_rate", "hold_rate", "played_100")  # where there is room for only a few
# For each rate, the fewest that it must be out of to be compared: impressions, or else plays.
FEWEST = dict.fromkeys(NAMES, 1000) | {"hold_rate": 100, "finish_rate": 100}
FEWEST_OTHERS = 4
COMPARED_SHARE = 0.8  # of a video's counts, that must be in placements with enough other videos
# Who is shown an ad moves its rates, however many they are. In log odds: 25% to 28%.
LEAST_NOISE = 0.15
FEWEST_REPEATS = 4  # further ads of the same videos, to learn from that it is more
CLEAR = 2.6  # standard errors
SMALLEST_GAP = 0.25  # in log odds: 25% to 30%
MEDIAN_VARIANCE = np.pi / 2  # times that of a mean
FEW_VIEWS, FEW_VIDEOS = "Too few views to say", "Too few other videos to compare"
# By whether the opening, and then the rest, is clearly better (1) or worse (-1) than usual.
DIAGNOSES = {
    (1, 1): "Strong opening, and holds people",
    (1, 0): "Strong opening",
    (1, -1): "Strong opening, loses people after",
    (0, 1): "Holds people well after the opening",
    (0, 0): "No clear difference from other videos",
    (0, -1): "Loses people after the opening",
    (-1, 1): "Weak opening, holds those who stay",
    (-1, 0): "Weak opening",
    (-1, -1): "Weak opening, loses people after",
}
CLAIMS = [said for signs, said in DIAGNOSES.items() if any(signs)]
_PARTS = ("plays", "base", "compared_plays", "compared_base", "usual", "variance", "noise")


def compared(sums: pd.DataFrame) -> pd.DataFrame:
    """The rows of videos, with the parts of each rate, which `rates` adds up.

    `sums` has a row for an `ad` and `placement`, its `creative`, each count of plays and its
    impressions, and for each held count its `_opening` and `_paired`: the opening's plays and the
    impressions, on the days that gave both.
    """
    watched = sums[list(VIEWS)].sum(axis=1) > 0
    sums = sums[watched | (sums[list(OUT_OF.values())].max(axis=1) < SURE_OF_A_VIEW)]
    has = sums.groupby("ad")[list(VIEWS)].transform("sum") > 0
    opening = pd.Series(np.select([has[name] for name in HELD], list(HELD), ""), sums.index)
    has_quartiles = has[list(QUARTILES)].any(axis=1)
    rows = sums.assign(opening=opening)[(opening != "") | has_quartiles]
    parts: dict[str, pd.Series] = {}
    for name, (plays, base) in _fractions(rows, has_quartiles[rows.index]).items():
        known = plays.notna() & (base > 0)
        parts |= _beside_others(rows, name, plays.where(known, 0), base.where(known, 0))
    return pd.concat([rows, pd.DataFrame(parts)], axis=1)


def rates(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Each rate, the `usual_` one of other videos in the same placements, and a `diagnosis`."""
    columns = [f"{name}_{part}" for name in FEWEST for part in _PARTS]
    ads = rows.groupby(list(dict.fromkeys([*by, "ad"])), sort=False)[columns].sum()
    sums, squares = (each.groupby(list(by), sort=False).sum() for each in (ads, ads**2))
    found, signs, enough = {}, {}, {}
    for name, fewest in FEWEST.items():
        plays, base, had, of, usual, variance, noise = (sums[f"{name}_{part}"] for part in _PARTS)
        of = of.where((of > 0) & (of >= COMPARED_SHARE * base))
        found[name], found[f"usual_{name}"] = plays / base.where(base > 0), usual / of
        gap = _log_odds(had / of, of) - _log_odds(usual / of, of)
        noise = noise * squares[f"{name}_compared_base"] / of**2  # several ads even it out
        error = np.sqrt(_variance((had + usual) / 2 / of, of) + (variance + noise) / of)
        is_clear = gap.abs() > np.maximum(CLEAR * error, SMALLEST_GAP)
        enough[name] = base >= fewest
        signs[name] = (np.sign(gap) * is_clear).where(enough[name])
    # Google counts no plays of a few seconds, so there the first quarter is the opening.
    has_hook, has_hold = found["hook_rate"].notna(), found["hold_rate"].notna()
    opening = signs["hook_rate"].where(has_hook, signs["played_25"])
    rest = signs["hold_rate"].where(has_hold, signs["finish_rate"]).fillna(0)
    said = pd.Series(map(DIAGNOSES.get, zip(opening, rest, strict=True)), sums.index, object)
    is_seen = enough["hook_rate"].where(has_hook, enough["played_25"])
    said = said.where(opening.notna(), np.where(is_seen, FEW_VIDEOS, FEW_VIEWS))
    return pd.DataFrame(found).assign(diagnosis=said.where(has_hook | found["played_25"].notna()))


def diagnosis_of(row: object) -> str:
    """Empty for a row that has none."""
    said = getattr(row, "diagnosis", None)
    return said if isinstance(said, str) else ""


def written_share(share: float) -> str:
    return f"{share:.1%}" if np.isfinite(share) else "–"


def drop_offs(played: Sequence[float]) -> list[float]:
    """Of those who reached each point, the share who left before the next. All reach the start.

    >>> drop_offs([0.5, 0.25, 0.25, 0.0, 0.0])
    [0.5, 0.5, 0.0, 1.0, nan]
    """
    steps = zip([1, *played], played, strict=False)
    return [max(1 - now / before, 0.0) if before > 0 else np.nan for before, now in steps]


def _fractions(
    rows: pd.DataFrame, has_quartiles: pd.Series
) -> dict[str, tuple[pd.Series, pd.Series]]:
    """Each rate's plays, and what they are out of."""

    def own(name: str) -> pd.Series:
        """`name` has {} for the opening's count, or {held}."""
        choices = [rows[name.format(opening, held=held)] for opening, held in HELD.items()]
        return pd.Series(np.select([rows.opening == o for o in HELD], choices, np.nan), rows.index)

    hooked, shown = own("{}"), own("{}_impressions")
    unpaired = own("{held}_impressions") - own("{held}_paired").fillna(0)
    could_hold = own("{held}_opening").fillna(0) + unpaired * hooked / shown
    played = {
        name: (rows[views].where(has_quartiles), rows[OUT_OF[views]])
        for name, views in PLAYED.items()
    }
    could_finish = rows.video_100_impressions * rows.video_25 / rows.video_25_impressions
    return played | {
        "hook_rate": (hooked, shown),
        "hold_rate": (own("{held}"), could_hold),
        "finish_rate": (rows.video_100, could_finish),
    }


def _beside_others(
    rows: pd.DataFrame, name: str, plays: pd.Series, base: pd.Series
) -> dict[str, pd.Series]:
    """The others are the other creatives in its placement whose openings are counted alike."""
    keys = ["opening", "placement", "creative"]
    grouped = rows[keys].assign(plays=plays, base=base).groupby(keys)
    videos = grouped.sum()
    rate = (videos.plays / videos.base.where(videos.base >= FEWEST[name])).to_numpy()
    video = grouped.ngroup().to_numpy()
    noise = _noise(plays, base.where(base >= FEWEST[name]), video)
    each = _variance(pd.Series(rate, videos.index), videos.base).to_numpy() + noise
    usual, variance = np.full((2, len(videos)), np.nan)
    for at in videos.groupby(keys[:2]).indices.values():
        known = ~np.isnan(rate[at])
        if known.sum() >= FEWEST_OTHERS:
            usual[at] = median_of_others(rate[at])
            variance[at] = MEDIAN_VARIANCE * each[at][known].mean() / (known.sum() - known)
    weight = base.where(~np.isnan(usual[video]), 0)
    parts = [plays, base, plays * (weight > 0), weight]
    parts += [weight * usual[video], weight * variance[video], weight * noise]
    return {f"{name}_{part}": values for part, values in zip(_PARTS, parts, strict=True)}


def _noise(plays: pd.Series, base: pd.Series, video: np.ndarray) -> float:
    """The variance in log odds, beyond chance, between ads of one video in one placement."""
    odds = _log_odds(plays / base, base)
    ads = odds.groupby(video).transform("count")
    freedom = (1 - 1 / ads).where(odds.notna())
    if round(freedom.sum()) < FEWEST_REPEATS:
        return LEAST_NOISE**2
    apart = (odds - odds.groupby(video).transform("mean")) ** 2
    beyond_chance = apart - freedom * _variance(plays / base, base)
    return max(beyond_chance.sum() / freedom.sum(), LEAST_NOISE**2)


def median_of_others(values: np.ndarray) -> np.ndarray:
    """For each value, the median of all the others but NaNs; NaN if those are too few.

    >>> median_of_others(np.array([5, 1, 2, 3, 4, np.nan])).tolist()
    [2.5, 3.5, 3.5, 3.0, 2.5, 3.0]
    """
    known, order = ~np.isnan(values), np.argsort(values)  # NaNs come last
    others, rank = known.sum() - known, np.argsort(order)
    low, high = (values[order][at + (at >= rank)] for at in ((others - 1) // 2, others // 2))
    return np.where(others >= FEWEST_OTHERS, (low + high) / 2, np.nan)


def _inside(rate: pd.Series, base: pd.Series) -> pd.Series:
    """Never 0 or 1. Replays can take a platform's count past what it is out of."""
    return (rate.clip(0, 1) * base + 0.5) / (base + 1)


def _log_odds(rate: pd.Series, base: pd.Series) -> pd.Series:
    return np.log(_inside(rate, base) / _inside(1 - rate, base))


def _variance(rate: pd.Series, base: pd.Series) -> pd.Series:
    """Of the log odds, by chance."""
    return 1 / (base * _inside(rate, base) * _inside(1 - rate, base))
