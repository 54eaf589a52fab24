"""Settings: the licence profile, the editor, the paper's choices, and each model's licence."""

import streamlit as st

from adsee_engine.settings import CHOICES, Settings
from adsee_engine.weights.catalogue import CATALOGUE
from adsee_engine.workflows.settings import change_settings
from dashboard import session
from dashboard.components import text
from dashboard.components.profile import profile_choice
from db.queries.settings import read_settings

# name: (its label, and each choice's in the order of CHOICES)
FIELDS = {
    "editor": ("Editor", ("Mesh", "Generator (non-commercial)")),
    "face_latents": ("Faces are read by", ("ResNet", "The generator (non-commercial)")),
    "generator": ("Generator", ("MobileStyleGAN", "StyleGAN2 with e4e")),
    "procedure": ("Search", ("Fast", "The paper's, 75 × 20", "The paper's, 30 × 5")),
    "training": (
        "Training",
        ("Best on held-out ads", "The paper's", "The paper's, CreativeRanking"),
    ),
    "person_masks": ("Person masks", ("Off", "Blur the background first")),
    "pooling": ("Several faces", ("Maximum", "Average", "Concatenated")),
    "text_model": ("Headlines", ("Multilingual MiniLM", "BERT-Chinese")),
}


def show() -> None:
    text.title("Settings", "They hold for this workspace, in the dashboard and the commands alike.")
    text.show_flash()
    with st.container(border=True):
        profile_choice()
    with st.expander(text.METHOD):
        _method(session.query(read_settings))
    with st.expander("Pretrained models and their licences"):
        text.caption("Each is fetched on first use, and only if it is needed.")
        text.table(
            ["Model", "Used for", "Licence", "Commercial use"],
            [(m.name, m.role, m.licence, "yes" if m.commercial else "no") for m in CATALOGUE],
        )


def _method(now: Settings) -> None:
    with st.form("method", border=False):
        text.heading("Method", "A change to the features means reading the ads and training again.")
        columns, changes = st.columns(4), {}
        for index, (name, (label, labels)) in enumerate(FIELDS.items()):
            value = getattr(now, name)
            names = {value: value} | dict(zip(CHOICES[name], labels, strict=True))
            fixed = now.commercial and name in ("editor", "face_latents", "generator", "procedure")
            changes[name] = columns[index % 4].selectbox(
                label, names, format_func=names.__getitem__, disabled=fixed, key=f"{name}-{value}"
            )
        with st.container(horizontal=True):
            saved = st.form_submit_button("Save", type="primary")
            as_paper = st.form_submit_button(
                "Use all of the paper's choices", disabled=now.commercial
            )
            reset = st.form_submit_button("Back to the defaults", type="tertiary")
    if saved or as_paper or reset:
        preset = None if saved else "paper" if as_paper else now.profile
        _, retired = change_settings(session.workspace(), preset, changes if saved else {})
        text.flash(
            "Saved." + " The model was trained on other features. Train a new one." * retired
        )
        st.rerun()
