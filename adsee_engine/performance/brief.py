"""A designer's brief from the findings: do more, do less, test next. Only the first two claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from adsee_engine.performance.traits import LEANING, TraitFinding

# By goal: what is compared. More of each is better.
MEASURED = {"ctr": "CTR", "cpa": "Conversions for the same spend", "roas": "Return on spend"}
_MOST_ADVICE = 3  # under each heading, so that it fits a page
_MAYBE_CHANCE = " That could be chance: only a test would tell."


@dataclass(frozen=True)
class Advice:
    trait: str
    source: str
    headline: str
    reason: str
    lift: float | None = None  # of following the headline's trait; None for an untried idea
    low: float | None = None
    high: float | None = None
    examples: tuple[str, ...] = ()  # ad ids

    @property
    def automatic(self) -> bool:
        return self.lift is not None and self.source in ("built_in", "described")


@dataclass(frozen=True)
class Brief:
    do_more: list[Advice]
    do_less: list[Advice]
    test_next: list[Advice]
    comparisons: int

    @property
    def sections(self) -> list[tuple[str, list[Advice], str]]:
        """Each heading, its advice, and what to say if there is none."""
        return [
            ("Do more", self.do_more, "Nothing clearly goes with better results yet."),
            ("Do less", self.do_less, "Nothing clearly goes with worse results yet."),
            ("Test next", self.test_next, "Nothing stands out as worth a test yet."),
        ]


def write_brief(
    findings: Sequence[TraitFinding], untried: Sequence[str] = (), goal: str = "ctr"
) -> Brief:
    """`untried` names styles that the ads have hardly used."""
    apart = [finding for finding in findings if not finding.goes_with]
    clear = [
        _advice(finding, goal, _company(finding, findings)) for finding in apart if finding.clear
    ]
    leads = [_advice(f, goal, _MAYBE_CHANCE) for f in apart if not f.clear and f.p_value < LEANING]
    ideas = [
        Advice(name, "built_in", name, "Your ads have hardly tried it, so nothing is known.")
        for name in untried
    ]
    return Brief(
        [advice for advice in clear if (advice.lift or 0) > 0][:_MOST_ADVICE],
        [advice for advice in clear if (advice.lift or 0) < 0][:_MOST_ADVICE],
        [*leads, *ideas][:_MOST_ADVICE],
        len(findings),
    )


def percent(lift: float) -> str:
    return f"{lift:+z,.0%}".replace("-", "−")


def evidence_of(finding: TraitFinding) -> str:
    within = "one campaign" if finding.campaigns == 1 else f"{finding.campaigns:,} campaigns"
    if finding.trait.is_tag:
        return f"{finding.creatives:,} creatives against {finding.others:,} without, in {within}"
    measured = "videos" if finding.trait.source == "video" else "creatives with faces"
    return f"{finding.creatives:,} {measured}, in {within}"


def _company(finding: TraitFinding, findings: Sequence[TraitFinding]) -> str:
    """Traits that go the same way, and that the counts cannot tell from this one."""
    names = [
        f"“{other.trait.name}”"
        for other in findings
        if other.clear and other.goes_with == finding.trait.name and other.lift * finding.lift > 0
    ]
    return f" It overlaps with {' and '.join(names[:2])}." if names else ""


def _advice(finding: TraitFinding, goal: str, caveat: str) -> Advice:
    """A measure is always put as the direction to take."""
    trait, lift, low, high = finding.trait, finding.lift, finding.low, finding.high
    headline, examples = trait.more or trait.name, finding.examples
    if not trait.is_tag and finding.lift < 0:
        lift, low, high = (1 / (1 + each) - 1 for each in (lift, high, low))
        headline, examples = trait.less, finding.counterexamples
    reason = (
        f"{MEASURED[goal]} {percent(lift)}{'' if trait.is_tag else ' for each step'} "
        f"({percent(low)} to {percent(high)}), from {evidence_of(finding)}.{caveat}"
    )
    return Advice(trait.name, trait.source, headline, reason, lift, low, high, examples)
