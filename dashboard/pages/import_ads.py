"""Import: drop files, see how they are read and what they change, and take an import back."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.counts.options import PERIOD_ROLES, ReadOptions
from adsee_engine.workflows.importing import ROLES, ImportReport, import_ads
from adsee_engine.workflows.previews import preview_import
from adsee_engine.workflows.read_ads import start_reading
from dashboard import navigation, session
from dashboard.components import numbers, questions, text
from dashboard.components.import_history import import_history
from dashboard.components.uploads import as_paths
from db.queries.importing import library_state
from db.queries.overview import standing

SHOWN_REASONS = 500


def show() -> None:
    text.title("Import", "Drop your platform's export together with the pictures, or either alone.")
    uploads = questions.drop_zone(
        "import", "Images, videos, banners, a zip, or a CSV, Excel or Parquet table"
    )
    if uploads:
        st.session_state.pop("import_report", None)
        _prepare(uploads)
        return
    text.show_flash()
    if report := st.session_state.get("import_report"):
        _report(report)
    else:
        _advice()
    if unpaired := session.query(standing).unpaired:
        waiting = numbers.count(unpaired, "ad")
        text.notice(f"No picture was found for {waiting}.", kind="warning")
        navigation.button_to("pair", "Pair pictures", primary=False)
    import_history()


def _advice() -> None:
    grid = st.grid(3)
    grid.card("A platform's export, and files", icon=":material/campaign:").write(
        "From Meta, Google Ads, TikTok, Microsoft, LinkedIn, Snapchat or Pinterest. Files are "
        "matched by id, ad name or asset name. You pair the rest by hand, once."
    )
    grid.card("Your own table", icon=":material/table:").write(
        "With the columns `ad_id`, `image`, `title`, `category`, `impressions` and `clicks`. "
        "Add `date`, `spend`, `conversions` or columns of your own if you have them."
    )
    grid.card("Creatives alone", icon=":material/image:").write(
        "Pictures in any usual format, video, Flash, or an HTML5 banner's zip. Each goes to the ad "
        "that waits for it, or becomes an ad. Importing anything twice changes nothing."
    )


def _prepare(uploads: Sequence[UploadedFile]) -> None:
    # Answers hold for these tables, however many pictures are added after them.
    is_picture = ("image/", "video/")
    tables = "".join(each.file_id for each in uploads if not each.type.startswith(is_picture))
    key = f"import-options-{tables}"
    as_ads = st.session_state.get("as_ads", False)
    read = partial(preview_import, session.workspace(), as_ads=as_ads)
    rests_on = (as_ads, session.query(library_state))
    preview = questions.preview_and_ask("import", uploads, read, key, rests_on=rests_on)
    head, columns, report = preview.head, preview.columns, preview.result
    with st.container():
        if report:
            _confirm(uploads, st.session_state[key], report, has_table=head is not None)
    if head is None:
        return
    questions.first_rows(head, columns)
    text.caption("\n".join(report.notes if report else []))
    questions.column_choices(head, ROLES, columns, key)
    if "impressions" in columns and not head.title and columns.keys().isdisjoint(PERIOD_ROLES):
        questions.days_covered(key)


def _confirm(
    uploads: Sequence[UploadedFile], options: ReadOptions, report: ImportReport, *, has_table: bool
) -> None:
    figures = {
        "Creatives": report.files,
        "New ads": report.added,
        "Updated ads": report.updated,
        "Unchanged ads": report.unchanged,
    }
    with st.grid(4):
        for label, value in figures.items():
            st.metric(label, f"{value:,}", border=True)
    if has_table:
        questions.show_effect(report.effect, "What this does to your counts")
        for reached in report.experiments:
            text.notice(f"Once imported: {reached.summary()}")
    else:
        text.caption("\n".join(report.notes))
    _reasons("Will be left out", report.left_out)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        pressed = st.button("Import", type="primary")
        simulated = st.checkbox("These counts are made up", help="They are labelled as simulated.")
        offered = not has_table and bool(report.notes or st.session_state.get("as_ads"))
        as_ads = offered and st.checkbox("Make new ads of the other files", key="as_ads")
    if session.query(standing).simulated and not simulated:
        text.notice(
            "This workspace holds simulated ads, and a model here would learn from them too. "
            "Keep real ads in a workspace of their own.",
            kind="warning",
        )
    if pressed:
        _import(uploads, options, simulated=simulated, as_ads=as_ads)


def _import(
    uploads: Sequence[UploadedFile], options: ReadOptions, *, simulated: bool, as_ads: bool
) -> None:
    bar = st.progress(0.0, "Reading")

    def update(done: int, total: int) -> None:
        bar.progress(done / total, f"Storing {done:,} of {total:,}")

    workspace = session.workspace()
    with bar, text.faults_shown(), as_paths(uploads) as paths:
        st.session_state["import_report"] = import_ads(
            workspace, paths, options, simulated=simulated, as_ads=as_ads, progress=update
        )
        start_reading(workspace)
        questions.empty_drop_zone("import")
        st.rerun()


def _report(report: ImportReport) -> None:
    text.notice(report.summary(), kind="success")
    if report.notes:
        text.caption("\n".join(report.notes))
    _reasons("Left out", report.left_out)
    with st.container(horizontal=True):
        for number, reached in enumerate(report.experiments[::-1], start=1):
            label = "See the result" if number == 1 else f"See result {number}"
            navigation.button_to("experiment", label, id=str(reached.id))
        navigation.button_to("overview", "What next?", primary=not report.experiments)
        navigation.button_to("ads", "See the ads", primary=False)


def _reasons(heading: str, reasons: list[str]) -> None:
    if reasons:
        first = f", of which the first {SHOWN_REASONS}" if len(reasons) > SHOWN_REASONS else ""
        text.table([f"{heading} ({len(reasons):,}{first})"], [[r] for r in reasons[:SHOWN_REASONS]])
