"""Import: drop files, check how they are read, and see what was left out and why."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Table
from adsee_engine.workflows.importing import ROLES, ImportOptions, ImportReport, import_ads
from adsee_engine.workflows.importing.preview import Preview, preview_import
from adsee_engine.workflows.learning.starting import start_reading
from dashboard import navigation, session
from dashboard.components import numbers, text
from dashboard.components.questions import ask_option
from dashboard.components.uploads import as_paths
from db.queries.overview import standing

NO_COLUMN = ""
SHOWN_REASONS = 500


def show() -> None:
    text.title("Import", "Drop your platform's export together with the pictures, or either alone.")
    uploads = st.file_uploader(
        "Images, videos, banners, a zip, or a CSV, Excel or Parquet table",
        accept_multiple_files=True,
        key=f"uploads-{st.session_state.get('import_round', 0)}",
    )
    if uploads:
        st.session_state.pop("import_report", None)
        _prepare(uploads)
        return
    if report := st.session_state.get("import_report"):
        _report(report)
    else:
        _advice()
    if unpaired := session.query(standing).unpaired:
        waiting = numbers.count(unpaired, "ad")
        text.notice(f"No picture was found for {waiting}.", kind="warning")
        navigation.button_to("pair", "Pair pictures", primary=False)


def _advice() -> None:
    grid = st.grid(3)
    grid.card("A platform's export, and files", icon=":material/campaign:").write(
        "From Meta, Google Ads, TikTok or Microsoft. Breakdown rows are summed, and files are "
        "matched by id, ad name or asset name. You pair the rest by hand, once."
    )
    grid.card("Your own table", icon=":material/table:").write(
        "With the columns `ad_id`, `image`, `title`, `category`, `impressions` and `clicks`. "
        "Add `campaign`, `advertiser` or `date` if you have them."
    )
    grid.card("Creatives alone", icon=":material/image:").write(
        "JPEG, PNG, WebP, GIF, video, Flash, or an HTML5 banner's zip. Each becomes an ad, and its "
        "numbers can follow later. Importing anything twice changes nothing."
    )


def _prepare(uploads: Sequence[UploadedFile]) -> None:
    # Answers hold for these tables, however many pictures are added after them.
    is_picture = ("image/", "video/")
    tables = "".join(each.file_id for each in uploads if not each.type.startswith(is_picture))
    key = f"import-options-{tables}"
    options: ImportOptions = st.session_state.setdefault(key, ImportOptions())
    preview = _preview(uploads, options)
    with st.container():
        if isinstance(question := preview.obstacle, ChoiceNeededError):
            text.notice(question.question, kind="warning")
            choices = [*question.choices, *([NO_COLUMN] if question.option in ROLES else [])]
            ask_option("Which is meant?", question.option, choices, None, key)
        elif preview.obstacle:
            text.notice(str(preview.obstacle), kind="error")
        else:
            _confirm(uploads, options, preview)
    if preview.head:
        _table(preview.head, preview, key)


def _preview(uploads: Sequence[UploadedFile], options: ImportOptions) -> Preview:
    asked = ([each.file_id for each in uploads], options)
    slot = st.empty()  # held either way, so that the controls below keep their places
    if st.session_state.get("import_preview", (None,))[0] != asked:
        with slot, st.spinner("Reading"), as_paths(uploads) as paths:
            st.session_state["import_preview"] = (asked, preview_import(paths, options))
    return st.session_state["import_preview"][1]


def _table(head: Table, preview: Preview, key: str) -> None:
    text.heading(head.name, " ".join(preview.notes))
    used = [(role, preview.columns[role]) for role in ROLES if role in preview.columns]
    shown = [column for _, column in used] or head.columns
    header = [f"{ROLES[role]} ← {column}" for role, column in used] or head.columns
    text.table(header, [[row.cells[head.columns.index(c)] for c in shown] for row in head.rows])
    with st.expander("Change which column is which", key="mapping"), st.grid(4):
        for role, label in ROLES.items():
            ask_option(label, role, [NO_COLUMN, *head.columns], preview.columns.get(role, ""), key)


def _confirm(uploads: Sequence[UploadedFile], options: ImportOptions, preview: Preview) -> None:
    figures = {"Creatives": preview.files}
    if preview.head:
        figures |= {
            "Ads": preview.ads,
            "Impressions": preview.impressions,
            "Clicks": preview.clicks,
        }
    with st.grid(4):
        for label, value in figures.items():
            st.metric(label, f"{value:,}", border=True)
    _reasons("Will be left out", preview.left_out)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        pressed = st.button("Import", type="primary")
        simulated = st.checkbox("These counts are made up", help="They are labelled as simulated.")
        replace_counts = st.checkbox(
            "Replace overlapping counts",
            help="Otherwise stored counts stay where these cover only part of their period.",
        )
    if session.query(standing).simulated and not simulated:
        text.notice(
            "This workspace holds simulated ads, and a model here would learn from them too. "
            "Keep real ads in a workspace of their own: adsee dashboard --workspace my-ads",
            kind="warning",
        )
    if pressed:
        _import(uploads, replace(options, simulated=simulated, replace_counts=replace_counts))


def _import(uploads: Sequence[UploadedFile], options: ImportOptions) -> None:
    bar = st.progress(0.0, "Reading")

    def update(done: int, total: int) -> None:
        bar.progress(done / total, f"Storing {done:,} of {total:,}")

    try:
        with as_paths(uploads) as paths:
            report = import_ads(session.workspace(), paths, options, progress=update)
    except InputError as error:
        with bar:
            text.notice(str(error), kind="error")
        return
    start_reading(session.workspace())
    next_round = st.session_state.get("import_round", 0) + 1  # empties the drop zone
    st.session_state.update(import_report=report, import_round=next_round)
    st.rerun()


def _report(report: ImportReport) -> None:
    text.notice(report.summary(), kind="success")
    if report.notes:
        text.caption("\n".join(report.notes))
    _reasons("Left out", report.left_out)
    with st.container(horizontal=True):
        navigation.button_to("overview", "What next?")
        navigation.button_to("ads", "See the ads", primary=False)


def _reasons(heading: str, reasons: list[str]) -> None:
    if reasons:
        first = f", of which the first {SHOWN_REASONS}" if len(reasons) > SHOWN_REASONS else ""
        text.table([f"{heading} ({len(reasons):,}{first})"], [[r] for r in reasons[:SHOWN_REASONS]])
