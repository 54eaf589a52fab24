"""A variant's verdict and its review, in an analyst's words."""

import streamlit as st

from adsee_engine.editing.kinds import LABELS
from adsee_engine.editing.variant import FORMAT, NO_BASIS, OWN, Variant
from dashboard import session
from dashboard.components import numbers, text
from db.queries.goal import read_goal
from db.queries.library import Ad
from db.queries.variants import StoredVariant

VERDICTS: dict[str, text.Badge] = {
    "recommended": ("Recommended", "green"),
    "worth_testing": ("Worth testing", "blue"),
    "keep_original": ("Keep original", "gray"),
    "not_editable": ("Not editable", "gray"),
}
REVIEWS: dict[str, text.Badge] = {
    "pending": ("To review", "gray"),
    "approved": ("Approved", "green"),
    "rejected": ("Rejected", "red"),
    "never_edit": ("Never edit", "red"),
}
IDEA: text.Badge = ("Idea to test", "blue")
ANOTHER_PERSON = 0.6  # dlib's identity distance


def verdict_badge(of: Ad | StoredVariant) -> text.Badge | None:
    is_idea = (of.verdict, of.basis, of.predicted_lift) == ("worth_testing", NO_BASIS, None)
    return IDEA if is_idea else VERDICTS.get(of.verdict or "")


def edit_summary(edit: StoredVariant) -> None:
    """The verdict, the predicted lift with its interval, and what changed."""
    labels = [(edit.origin == "search" and verdict_badge(edit)) or VERDICTS[edit.verdict]]
    by_hand = "Your own" if edit.editor == OWN else "Made by hand"
    if edit.kind == FORMAT:
        labels = [("Another format", "blue")]
    elif edit.origin == "manual":
        labels.append((by_hand, "gray"))
    labels += [REVIEWS[edit.decision]] if edit.decision else []
    text.badges(labels)
    predicted_lift(edit, simulated=edit.simulated)
    if edit.changes:
        text.line("\n".join(edit.description))
    if edit.reason:
        text.caption(edit.reason)
    if edit.identity_distance is not None:
        with st.expander(text.METHOD):
            text.caption(
                "Sizes are in standard deviations among faces. Identity moved by "
                f"{edit.identity_distance:.2f}; {ANOTHER_PERSON} would be another person."
            )


def kind_of(variant: Variant) -> str:
    if not variant.changes:
        return VERDICTS[variant.verdict][0]
    if variant.kind == FORMAT:
        return str(variant.changes[FORMAT]).replace(":", "∶")  # Markdown reads no emoji in this
    return LABELS.get(variant.kind, variant.kind.capitalize())


def predicted_lift(variant: Variant, *, simulated: bool) -> None:
    lift, low, high = variant.predicted_lift, variant.low, variant.high
    if lift is None:
        return
    source = ", from simulated clicks" if simulated else ""
    interval = "" if low is None else f"95% interval {numbers.lift(low)} to {numbers.lift(high)}. "
    st.html(
        f'<span class="muted">Predicted lift{source}</span>'
        f'<span class="big">{numbers.lift(lift)}</span>'
        f'<span class="muted">{interval}Not measured.</span>'
    )
    if clicks_only := session.query(read_goal).clicks_only:
        text.caption(clicks_only)


def why_not_editable(ad: Ad) -> str | None:
    """What can be told without the models."""
    if ad.never_edit:
        return "This ad is marked “never edit”."
    if not ad.creative_hash:
        return "This ad has no picture."
    if ad.rich_format and not ad.is_video:
        return "Only still pictures and videos get variants. This ad is scored by its cover."
    return None
