"""The lift within each category or kind of edit, corrected for looking at many."""

from dataclasses import dataclass

from adsee_engine.counts.labels import Labels
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.estimate import ALPHA
from adsee_engine.experiments.headline import Headline, headline
from adsee_engine.experiments.pooled import ArmTotals, holm

UNNAMED = "(unknown)"
MOST_SEGMENTS = 200


@dataclass(frozen=True)
class Segment:
    """The figures are None where there is no comparison."""

    name: str
    control: ArmTotals
    treatment: ArmTotals
    lift: float | None
    low: float | None  # with high, 95% for all the segments at once
    high: float | None
    p_value: float | None
    adjusted_p_value: float | None


def segments(
    counts: Counts, labels: Labels, treatment: str, whole: Headline | None
) -> list[Segment]:
    """`counts` holds two arms, and `labels` is one of its columns."""
    names = labels.present()
    if names in ([], [""]) or len(names) > MOST_SEGMENTS:
        return []
    parts = [counts[labels.equals(name)] for name in names]
    found = [headline(part, treatment, like=whole) for part in parts]
    p_values = [result.estimate.p_value if result else None for result in found]
    alpha = ALPHA / max(sum(map(bool, found)), 1)
    listed = []
    for name, part, result, p, adjusted in zip(
        names, parts, found, p_values, holm(p_values), strict=True
    ):
        treated = part.arm.equals(treatment)
        low, high = result.estimate.interval(alpha) if result else (None, None)
        lift = result.estimate.lift if result else None
        totals = ArmTotals.of(part[~treated]), ArmTotals.of(part[treated])
        listed.append(Segment(name or UNNAMED, *totals, lift, low, high, p, adjusted))
    return listed
