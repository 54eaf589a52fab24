"""What drives an ad's predicted CTR."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.workflows.score import drivers_of
from adsee_engine.workflows.skill import caveats
from dashboard import navigation, session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import show_chart
from dashboard.components.job_status import ask_worker
from db.queries.library import Ad
from db.queries.models import active_model

PARTS = {
    "measures": "Expression, pose, gaze and light",
    "face_latents": "Other traits of the faces",
    "face_count": "Number of faces",
    "meaning": "What the picture shows",
    "words": "The words in the picture",
    "video": "The video's length, pace and sound",
    "opening": "What its first three seconds show",
    "talk": "How soon and how fast it speaks",
    "speech": "What is said",
    "image": "The picture as a whole",
    "objects": "Objects in the picture",
    "multimedia": "Colour, layout and motion",
    "text": "Headline",
    "category": "Category",
}


def score_caveats(*, quietly: bool = False) -> None:
    """Wherever a predicted CTR is shown."""
    model = session.query(active_model)
    show = text.caption if quietly else partial(text.notice, kind="warning")
    if model and (found := caveats(model.report)):
        show(" ".join(found))


def drivers(ad: Ad) -> None:
    model = session.query(active_model)
    if model is None:
        navigation.lead_on(
            "No model yet", "Train one to see what it makes of this ad.", "model", "Go to Training"
        )
        return
    if not model.informative:
        text.empty_state("Nothing but its category", "No model has beaten the category's average.")
        return
    known = st.session_state.setdefault("drivers", {})
    key = (model.id, ad.creative_hash, ad.title, ad.category)
    if key not in known:
        known[key] = ask_worker(partial(drivers_of, ad_id=ad.ad_id), doing="Asking the model")
    effects = dict(sorted(known[key].items(), key=lambda item: item[1]))
    source = " It learnt from simulated clicks." if model.simulated else ""
    text.caption(
        "How far each part moves the predicted CTR, against swapping in that part of other "
        f"ads. This is the model's view, not proof of cause.{source}"
    )
    bar = go.Bar(
        x=list(effects.values()),
        y=[PARTS.get(name, name) for name in effects],
        orientation="h",
        marker_color=[palette.BETTER if e > 0 else palette.WORSE for e in effects.values()],
        text=list(map(numbers.lift, effects.values())),
        textposition="outside",
        hoverinfo="skip",
    )
    ends = min(0, *effects.values()), max(0, *effects.values())
    room = 0.12 * max(ends[1] - ends[0], 0.05)  # for the labels
    span = [ends[0] - room, ends[1] + room]
    show_chart(go.Figure(bar).update_xaxes(tickformat="+.0%", range=span, zeroline=True))
