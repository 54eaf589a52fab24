"""The lift in conversions per impression, and what to say when it goes against the clicks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adsee_engine.experiments import wording
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.estimate import Estimate
from adsee_engine.experiments.headline import headline


class Conversions(NamedTuple):
    estimate: Estimate
    control: float
    treatment: float

    def fall_despite(self, clicks: Estimate) -> bool:
        return clicks.log_ratio > 0 > self.estimate.log_ratio

    def describe_fall(self) -> str:
        before, after = (
            f"{total:,.2f}".rstrip("0").rstrip(".") for total in (self.control, self.treatment)
        )
        fall = (
            f"conversions fall from {before} to {after}"
            if self.treatment < self.control
            else f"conversions per impression fall, with {before} and {after} in unequal traffic"
        )
        doubt = "" if self.estimate.interval().excludes_zero else ", which may be chance"
        return f"The click rate rises while {fall}{doubt}."

    def warning(self) -> str:
        interval = self.estimate.interval()
        return (
            f"More clicks, but fewer conversions: {wording.percent(self.estimate.lift)} per "
            f"impression ({wording.span(*interval)})."
            + ("" if interval.excludes_zero else " This may be chance.")
        )


def conversions_of(counts: Counts, treatment: str) -> Conversions | None:
    """Compared as clicks are, over the rows that give a figure. `counts` holds two arms."""
    known = counts[~np.isnan(counts.conversions)]
    found = headline(replace(known, clicks=np.maximum(known.conversions, 0)), treatment)
    if found is None:
        return None
    treated = known.arm.equals(treatment)
    totals = (float(known.conversions[arm].sum()) for arm in (~treated, treated))
    return Conversions(found.estimate, *totals)
