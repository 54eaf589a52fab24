"""Which arm is the control, which are treatments, and which groups are not arms at all."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from adsee_engine.counts.ad_names import BLANK_ARM
from adsee_engine.counts.arms import arm_key
from adsee_engine.errors import InputError
from adsee_engine.experiments.counts import Counts, sums_by

CONTROL_NAMES = re.compile(
    r"(?<![a-z])(control|ctrl|original|baseline|holdout|unedited|base|old)(?![a-z])", re.IGNORECASE
)
# What tools call people who saw several arms, or whose arm is not known. Without brackets or a
# sign, "none", "other" and "multiple" could be what an arm shows.
NOT_ARMS = re.compile(
    rf"{re.escape(BLANK_ARM)}|-*|–|—|[(\[<$_]+(none|other|multiple|mixed|empty)[)\]>_]*"
    r"|[(\[<$_#]*(not[ _]set|unknown|unassigned|undefined|null|nan|n/a|multiple[ _]variants)"
    r"[)\]>_]*",
    re.IGNORECASE,
)


class Roles(NamedTuple):
    control: str | None  # None where no row has a real arm
    treatments: list[str]
    not_arms: list[str]
    warnings: list[str]

    @property
    def compared(self) -> list[str]:
        return [] if self.control is None else [self.control, *self.treatments]


def roles_of(counts: Counts, wanted_control: str | None) -> Roles:
    """A group that is named as the control is an arm, whatever it is called."""
    totals = sums_by(counts.arm.codes, counts.impressions)
    shown = {name: totals[counts.arm.names.index(name)] for name in counts.arm.present()}
    control = None if wanted_control is None else _named(shown, wanted_control)
    not_arms = [name for name in shown if name != control and NOT_ARMS.fullmatch(name)]
    arms = {name: impressions for name, impressions in shown.items() if name not in not_arms}
    warnings: list[str] = []
    if control is None and arms:
        control, warnings = _likeliest_control(arms)
    warnings += [
        f'"{name}" is taken to hold people who saw several arms, or whose arm is not known, and '
        "is not compared. If it is the control, name it as such."
        for name in not_arms
    ]
    if len(arms) == 1:
        warnings.append(f'There is only one arm, "{control}", so there is nothing to compare.')
    return Roles(control, [name for name in arms if name != control], not_arms, warnings)


def _named(arms: Mapping[str, float], wanted: str) -> str:
    for name in sorted(arms, key=lambda name: name != wanted):
        if arm_key(name) == arm_key(wanted):
            return name
    listed = ", ".join(f'"{name}"' for name in arms)
    raise InputError(f'There is no arm "{wanted}" to be the control. The arms: {listed}.')


def _likeliest_control(impressions: Mapping[str, float]) -> tuple[str, list[str]]:
    named = [name for name in impressions if CONTROL_NAMES.search(name)]
    if len(named) == 1:
        return named[0], []
    first = min(named or impressions, key=lambda name: not impressions[name])
    if len(impressions) == 1 or first.casefold() in ("a", "0", "false"):
        return first, []
    return first, [f'No control was named, so "{first}" is taken as the control.']
