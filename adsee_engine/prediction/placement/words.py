"""A click model's report in words: the same for the command line and the page."""

from collections.abc import Mapping
from typing import Any

from adsee_engine.experiments.wording import p_value, percent
from adsee_engine.features.multimedia.names import FEATURES

Report = Mapping[str, Any]

VARIANTS = {
    "baseline": "Baseline",
    "all": "All picture features",
    "mixture": "Mixture only",
    "selected": "Selected features",
}
SLICES = {
    "new_advertiser": "New advertisers",
    "new_campaign": "New campaigns",
    "new_creative": "New creatives",
    "new_campaign_or_creative": "New campaign or creative",
    "all": "All ads",
}
SIMULATED = "This model learnt from simulated clicks, so it says nothing about real audiences."
NO_PICTURES = "This model uses no picture features, so it cannot judge a new creative by its looks."
ABOUT_TESTS = (
    "Gain is the relative change in precision-recall area against the baseline. Its interval and "
    "p treat each ad as one unit. The paper's test counts every impression as independent, so it "
    "calls almost any difference significant."
)
_HEADER = ("Model", "Area", "Gain", "95% interval", "p, by ad", "p, the paper's test")
_LABELS = {feature.name: feature.label for feature in FEATURES}


def learned_from(report: Report) -> str:
    return (
        f"Learned from {report['impressions']:,} impressions and {report['clicks']:,} clicks of "
        f"{report['ads']:,} ads with {report['pictures']:,} pictures, in {report['source']}."
    )


def verdict(report: Report) -> tuple[str, bool]:
    """What pictures add for new creatives under the model in use, and whether that is clear."""
    tested = report["slices"].get("new_creative", {})
    result = tested.get("results", {}).get(report["served"])
    if report["served"] == "baseline":
        compared = any(len(each["results"]) > 1 for each in report["slices"].values())
        start = "Picture features did not help on the ads held out in tuning, so the"
        return f"{start if compared else 'The'} baseline is in use: ids and context alone.", False
    if not result or result["p_value"] is None:
        return "Too few new ads were in the test to tell what picture features add.", False
    figures = f"{percent(result['gain'])} in precision-recall area ({_interval(result)})"
    ads = f"{tested['ads']:,} creatives that the model had never seen"
    if result["low"] > 0:
        return f"Picture features helped on {ads}: {figures}.", True
    if result["high"] < 0:
        return f"Picture features did harm on {ads}: {figures}.", False
    return f"On {ads}, the effect of picture features is within noise: {figures}.", False


def result_table(report: Report, name: str) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The header and rows for one slice of the test."""
    rows = [
        (
            VARIANTS[variant] + " (in use)" * (variant == report["served"]),
            f"{result['area']:.4f}",
            "" if result["gain"] is None else percent(result["gain"]),
            "" if result["low"] is None else _interval(result),
            p_value(result["p_value"]),
            p_value(result["paper_p_value"]),
        )
        for variant, result in report["slices"][name]["results"].items()
    ]
    width = len(_HEADER) if len(rows) > 1 else 2
    return _HEADER[:width], [row[:width] for row in rows]


def slice_size(tested: Report) -> str:
    if not tested["ads"]:
        return "None ran in the test."
    size = (
        f"{tested['ads']:,} creative{'s' * (tested['ads'] != 1)}, "
        f"{tested['impressions']:,} impressions, {tested['clicks']:,} clicks"
    )
    return f"{size}." if tested["results"] else f"{size}: too few to judge by."


def selected_labels(report: Report) -> list[str]:
    return [_LABELS.get(name, "Mixture component") for name in report["selected"]]


def _interval(result: Report) -> str:
    return f"{percent(result['low'])} to {percent(result['high'])}"
