"""What a trained model can and cannot tell, in words, from its report."""

from collections.abc import Mapping
from typing import Any

from adsee_engine.limits import MIN_CREATIVES

Report = Mapping[str, Any]
COIN = 0.5
BASELINE = "category_mean"


def across_campaigns(report: Report) -> dict[str, float]:
    """By kind of model, the share of pairs of held-out ads that it puts in the right order."""
    # Kendall's tau is the share in the right order, less the share in the wrong one.
    return _no_worse({kind: (1 + q["kendall"]) / 2 for kind, q in report["held_out"].items()})


def within_campaigns(report: Report) -> dict[str, float] | None:
    """The same, for pairs of creatives that ran in one campaign."""
    within = report.get("within_campaigns")
    return _no_worse(within["pairs_right"]) if within else None


def _no_worse(shares: Mapping[str, float]) -> dict[str, float]:
    """Where categories mislead, the baseline to beat is a coin."""
    return {kind: max(s, COIN) if kind == BASELINE else s for kind, s in shares.items()}


def skill_in_words(report: Report) -> str:
    if not report["informative"]:
        creatives = report.get("creative_count") or MIN_CREATIVES
        why = (
            f"These {report['ad_count']:,} ads hold only {creatives} different creatives once "
            f"near-copies count as one, and learning from them takes {MIN_CREATIVES}"
            if creatives < MIN_CREATIVES
            else f"On {report['ad_count']:,} ads, no model did clearly better than the baseline"
        )
        return (
            f"{why}, so each category's average is used. "
            "More creatives, or more impressions for each, should help."
        )
    kind, across, within = report["kind"], across_campaigns(report), within_campaigns(report)
    unseen = "from campaigns" if report["split_by_campaign"] else "with pictures"
    words = (
        f"Given two ads {unseen} that it never saw, the model picks the one with the higher CTR "
        f"about {across[kind]:.0%} of the time. The baseline gets {across[BASELINE]:.0%}."
    )
    if within:
        low, high = (report["within_campaigns"][end] for end in ("low", "high"))
        words += (
            f" Given two creatives from the same campaign, it gets {within[kind]:.0%} "
            f"(likely {low:.0%} to {high:.0%}), and the baseline {within[BASELINE]:.0%}."
        )
    return words


def only_knows_campaigns(report: Report) -> bool:
    within = within_campaigns(report)
    return within is not None and report["within_campaigns"]["low"] <= within[BASELINE]


def caveats(report: Report) -> list[str]:
    """What a reader of one of this model's scores must know."""
    if not report["informative"]:
        return ["A score is only the category's average. It ignores the picture and the headline."]
    found = []
    if only_knows_campaigns(report):
        found.append(
            "A score may be only the average of campaigns with similar ads. The model has not "
            "shown that it can pick the better of two creatives in one campaign."
        )
    if ignored := report.get("ignores"):
        found.append(
            f"A score ignores the {' and the '.join(ignored)}: your ads showed the model no effect "
            f"of {'either' if len(ignored) > 1 else 'it'}."
        )
    return found
