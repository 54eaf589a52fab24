"""Export: bundle the approved variants with their controls."""

from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.platforms.bulk_sheet import SHEET_FORMATS
from adsee_engine.platforms.presets import PRESETS, Preset
from adsee_engine.workflows import export
from adsee_engine.workflows.certificates import own_credentials
from adsee_engine.workflows.export_checks import approved_licence_lines
from adsee_engine.workflows.export_experiment import experiments_of
from adsee_engine.workflows.export_sheet import NEVER_ACCEPTED
from dashboard import navigation, session
from dashboard.components import numbers, pictures, text
from dashboard.components.uploads import as_paths
from db.queries.exports import Export, recent_exports
from db.queries.variants import approved_variants, count_pending_and_approved

PLATFORMS: dict[str, Preset | None] = {"Any: keep the files as they are": None}
PLATFORMS |= {preset.label: preset for preset in PRESETS.values()}
SHOWN_EDITS = 8
SHOWN_EXPORTS = 10


def show() -> None:
    text.title("Export", "Only approved variants leave, each beside a control for the A/B test.")
    _, approved = session.query(count_pending_and_approved)
    with st.container():
        if approved:
            _form(approved)
        else:
            navigation.lead_on(
                "Nothing is approved yet",
                "Approve a variant, and it is ready here.",
                "review",
                "Go to Review",
            )
    if earlier := session.query(recent_exports, limit=SHOWN_EXPORTS):
        text.heading("Bundles")
        for bundle in earlier:
            _bundle(bundle)


def _form(approved: int) -> None:
    text.heading(f"{numbers.count(approved, 'variant')} approved")
    grid = st.grid(SHOWN_EDITS, min_column_width=100, gap="xsmall")
    for edit in session.query(approved_variants, limit=SHOWN_EDITS):
        with grid.container(gap="xxsmall"):
            pictures.picture(edit.creative_hash, alt=edit.title or edit.ad_id, height=110)
    options, facts = st.columns(2, gap="medium", border=True)
    with facts:
        _what_is_inside()
    with options:
        preset = PLATFORMS[st.radio("Platform", PLATFORMS)]
        with st.container():
            like = _bulk_export(preset.sheet) if preset and preset.sheet else None
        limit = st.number_input(
            "A size limit of your own, in KB", 20, 100_000, None, 10, placeholder="None"
        )
        only_new = st.checkbox("Leave out variants that were exported before")
        pressed = st.button("Make the bundle", type="primary")
    for line in session.query(approved_licence_lines):
        text.notice(line, kind="warning")
    if pressed:
        _export(preset, like, limit and 1000 * limit, only_new)


def _bulk_export(sheet: str) -> UploadedFile | None:
    form = SHEET_FORMATS[sheet]
    like = st.file_uploader(f"Your bulk export from {form.label} (optional)", key=f"like-{sheet}")
    unverified = " This one is unverified: no real export was seen." * (form.confidence == "low")
    text.caption(
        "With it, the bundle gets a sheet that copies each ad as a new, paused control and "
        f"variant. {NEVER_ACCEPTED}{unverified}"
    )
    return like


def _what_is_inside() -> None:
    signer = (
        "your certificate"
        if own_credentials(session.workspace())
        else "a local certificate, which verifiers will show as an unknown issuer"
    )
    st.markdown(
        "- An edited picture keeps its original's size, format and colours, with no location data. "
        "For a platform, files are converted where that is safe, and what it refuses is left out.\n"
        "- Its control is compressed in just the same way, so the test measures the change alone.\n"
        "- It is labelled for what was done to it: retouching, or generative AI. "
        f"It is signed with {signer}.\n"
        "- A picture that came with an AI mark or content credentials keeps them in both arms.\n"
        "- A video or banner goes unsigned, with any metadata that it came with, such as a place.\n"
        "- The bundle starts its own experiment. Keep the names that it gives, and your next "
        "ordinary import brings the results."
    )


def _export(
    preset: Preset | None, like: UploadedFile | None, max_bytes: int | None, only_new: bool
) -> None:
    bar = st.empty()

    def update(done: int, total: int) -> None:
        bar.progress(done / total, f"Signing {done:,} of {total:,}")

    with text.faults_shown(), as_paths([like] if like else []) as paths:
        try:
            bundle = export.export_approved(
                session.workspace(),
                only_new=only_new,
                platform=preset.name if preset else None,
                like=next(iter(paths), None),
                max_bytes=max_bytes,
                progress=update,
                reuse=True,
            )
        except export.NothingNewError:  # as after the second click of two
            text.notice("Every approved variant is in a bundle below.", kind="success")
            return
        finally:
            bar.empty()
        ads = numbers.count(bundle.ads, "ad")
        text.notice(f"Bundle {bundle.id} is ready below, with {ads}.", kind="success")
        if bundle.sheet:
            text.notice(bundle.sheet)
        for heading, lines in (("Left out", bundle.left_out), ("Worth a look", bundle.notes)):
            if lines:
                text.table([heading], [[line] for line in lines])


def _bundle(bundle: Export) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        facts = [numbers.count(bundle.edits, "variant"), numbers.moment(bundle.created_at)]
        if bundle.platform:
            facts.append(f"for {PRESETS[bundle.platform].label}")
        if bundle.max_bytes:
            facts.append(f"files of up to {bundle.max_bytes // 1000:,} KB")
        if bundle.withdrawn:
            facts.append(f"held back: {bundle.withdrawn:,} of its variants lost their approval")
        text.heading(f"Bundle {bundle.id}", " · ".join(facts))
        for test in session.query(experiments_of, bundle.id)[-1:]:
            if st.button("Its experiment", key=f"experiment-{bundle.id}"):
                navigation.go("experiment", id=str(test.id))
        st.download_button(
            "Download",
            partial(export.bundle_bytes, session.workspace(), bundle.id),
            f"adsee-export-{bundle.id}.zip",
            "application/zip",
            key=f"bundle-{bundle.id}",
            on_click="ignore",
            icon=":material/download:",
            disabled=bool(bundle.withdrawn),
        )
