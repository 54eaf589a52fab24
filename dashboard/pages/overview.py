"""Overview: where the work stands, and the one next step."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from adsee_engine.workflows.demo import DEMO_ADS, start_demo
from adsee_engine.workflows.models import OUTDATED
from adsee_engine.workflows.review import waiting
from adsee_engine.workflows.train import training_shortfall
from dashboard import navigation, session
from dashboard.components import gallery, numbers, text
from dashboard.components.job_status import progress_bar, redraw_as_work_lands, running_jobs
from dashboard.components.profile import profile_choice
from db.queries import library
from db.queries.experiments import count_running
from db.queries.library import AdFilter
from db.queries.models import outdated_model
from db.queries.overview import WorkStanding, standing

SHOWN_ADS = 8
_TO_PERFORMANCE = "See what works"


class NextStep(NamedTuple):
    headline: str
    why: str
    button: str
    page: str


def show() -> None:
    now, jobs = session.query(standing), running_jobs()
    if not now.ads and not jobs:
        _welcome()
        return
    now = replace(now, pending=session.query(waiting, limit=0).total) if now.pending else now
    tests = session.query(count_running)
    text.title("Overview")
    _stages(now, tests)
    with st.container(border=True, gap="xsmall"):
        step = next_step(now, tests)
        if jobs and not now.pending:
            text.heading(
                "AdSEE is working", "This page fills in as it goes. You can close the tab."
            )
            progress_bar(jobs[0])
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.heading(f"Next: {step.headline}", step.why)
                if now.with_counts and step.page != "performance":
                    navigation.button_to("performance", _TO_PERFORMANCE, primary=False)
                navigation.button_to(step.page, step.button, primary=True)
    with st.container():
        if now.simulated:
            text.notice(
                f"The counts of {numbers.count(now.simulated, 'ad')} are simulated, so nothing "
                "learnt from them says anything about real audiences.",
                kind="warning",
            )
    if now.with_pictures:
        _first_ads()
    redraw_as_work_lands()


def _first_ads() -> None:
    best = AdFilter(sort="predicted_lift", verdict="recommended")
    if ids := session.query(library.find_ads, best, limit=SHOWN_ADS):
        text.heading("Highest predicted lift")
    else:
        ids = session.query(library.find_ads, AdFilter(sort="impressions"), limit=SHOWN_ADS)
        text.heading("Most shown")
    gallery.cards(session.query(library.get_ads, tuple(ids)), selectable=False)


def next_step(now: WorkStanding, tests: int) -> NextStep:
    shortfall = None if now.model_ads else session.query(training_shortfall)
    if session.query(outdated_model) and not shortfall:
        return NextStep("train again", OUTDATED, "Go to Training", "model")
    if now.pending:
        why = f"{numbers.count(now.pending, 'variant')} to look at. None leaves unapproved."
        return NextStep("review the variants", why, "Review", "review")
    if now.not_exported:
        why = f"{numbers.count(now.not_exported, 'approved variant')} can go to your ad platform."
        return NextStep("export for a test", why, "Export", "export")
    if now.exported and not tests:
        why = "Once the exported ads have run, your ordinary report brings their results."
        return NextStep("run the test", why, "Import a report", "import")
    if now.exported:
        why = "See whether the variants really did better. Each import brings the newest counts."
        return NextStep("read the test", why, "Open Experiments", "experiments")
    if now.model_ads is not None:
        why = "Select some ads, and AdSEE proposes up to three variants for each."
        return NextStep("enhance some ads", why, "Choose ads", "ads")
    if now.unpaired > now.ads / 2:
        why = f"No picture was found for {numbers.count(now.unpaired, 'ad')}."
        return NextStep("pair ads with their pictures", why, "Pair pictures", "pair")
    if now.with_counts and not now.with_pictures:
        why = "That needs no pictures. For a brief and variants, import the ads' pictures too."
        return NextStep("see what to scale and what to pause", why, _TO_PERFORMANCE, "performance")
    if shortfall and now.with_pictures:
        why = (
            f"{shortfall} Until then, enhanced ads get a mix of safe variants, and what their test "
            "measures steers the next ones."
        )
        return NextStep("set up a first test", why, "Choose ads", "ads")
    if shortfall:
        return NextStep("import more delivery numbers", shortfall, "Import", "import")
    why = f"Learn what earns clicks from your {now.with_counts:,} ads with counts."
    return NextStep("train a model", why, "Go to Training", "model")


def _stages(now: WorkStanding, tests: int) -> None:
    learnt = "ads learnt from" if now.model_informative else "ads, no pattern yet"
    stages = {
        "Import": (now.ads, f"ads, {now.with_faces:,} with faces" if now.with_faces else "ads"),
        "Train": (
            now.model_ads or 0,
            learnt if now.model_ads else "no model yet",
        ),
        "Enhance": (now.enhanced, "ads with a verdict"),
        "Review": (now.approved, f"approved, {now.pending:,} waiting"),
        "Export": (now.exported, "ads exported"),
        "Test": (tests, "experiment" if tests == 1 else "experiments"),
    }
    cells = "".join(
        f'<div class="step {"blue" if count else "gray"}"><b>{number}. {name}</b>'
        f'<span class="big">{count:,}</span><span class="muted">{about}</span></div>'
        for number, (name, (count, about)) in enumerate(stages.items(), start=1)
    )
    st.html(f'<div class="steps">{cells}</div>')


def _welcome() -> None:
    text.title("Welcome to AdSEE")
    st.write(
        "AdSEE shows which of your ads win, waste money or wear out, and proposes variants that "
        "should do better. You approve each one, and an A/B test says whether it worked. "
        "Everything stays on this machine."
    )
    with st.container(border=True):
        profile_choice()
    grid = st.grid(2)
    with grid.card("Start with your own ads", icon=":material/upload:"):
        st.write(
            "An export from your ad platform is enough to begin. "
            "Add the pictures for a designer's brief and for variants."
        )
        navigation.button_to("import", "Import ads")
    with grid.card("Or look around first", icon=":material/play_circle:"):
        st.write(
            f"Fill this workspace with {DEMO_ADS} made-up ads and simulated clicks. For your real "
            "ads afterwards, start AdSEE on another workspace."
        )
        st.button("Try the demo", on_click=start_demo, args=(session.workspace(),))
    _stages(session.query(standing), 0)
