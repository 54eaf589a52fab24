"""Performance: what wins, what wastes money and what is wearing out. Filters live in the URL."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from html import escape
from urllib.parse import parse_qsl, urlsplit

import streamlit as st

from adsee_engine.goal import METRICS
from adsee_engine.performance.reasons import LABELS, STAKES, rough_money
from adsee_engine.workflows.advice import AccountCounts, account_of, goal_of
from adsee_engine.workflows.goal import AUTOMATIC, set_goal
from adsee_engine.workflows.performance import Performance, performance
from adsee_engine.workflows.performance_view import GROUPS, View, choices
from dashboard import navigation, session
from dashboard.components import clickable, text
from dashboard.components import performance_views as views

MOST_OPTIONS = 1000  # in a list of campaigns or placements; search reaches the rest
GROUPINGS = {f"By {name}": name for name in GROUPS}
MEANINGS = {
    "pause": "Clearly behind",
    "refresh": "Wearing out",
    "scale": "Clearly ahead",
    "keep": "Leave as they are",
    "too_early": "Too little to go on",
    "stopped": "No longer running",
}
ABOUT_VIDEOS = (
    "Hook rate is 3-second plays over impressions, and hold rate is ThruPlays over 3-second plays. "
    "For TikTok they are 2 and 6 seconds. The bars are plays to each quarter. A video has a "
    "diagnosis where it clearly differs from your other videos in the same placements."
)


def show() -> None:
    views.style()
    heading, buttons = st.columns([5, 4], vertical_alignment="center")
    with st.spinner("Adding up…"):
        account = account_of(session.workspace())
    if account.periods.sums.empty:
        with heading:
            text.title("Performance")
        advice = "Import an export from your ad platform, by ad and day. It needs no pictures."
        navigation.lead_on("No counts yet", advice, "import", "Import an export")
        return
    with st.container(horizontal=True):
        view = _filters(account, views.period_and_currency(account))
    with st.spinner("Comparing…"):
        found = performance(session.workspace(), view, figures_first=True)
    st.session_state["performance_query"] = {
        name: st.query_params.get_all(name) for name in st.query_params
    }
    with heading:
        text.title("Performance", found.scope)
    with buttons, st.container(horizontal=True, horizontal_alignment="right"):
        _goal(account, view)
        _downloads(found)
    with st.container():
        if view.tag is not None:
            _tag_notice(view.tag)
        if found.simulated:
            text.notice("Simulated. Some of these counts are made up.", kind="warning")
        for note in found.notes:
            text.notice(note)
    if len(found.totals):
        views.tiles(found)
    calls = st.container()
    if len(found.calls) and not found.awaits_advice:
        with calls:
            _calls(found)
    if found.rows.empty and len(found.totals):
        text.empty_state(
            "None of these ads has a tag", "Tags come from pictures, names and columns."
        )
    elif found.rows.empty:
        text.empty_state("Nothing to list", "Clear a filter, or choose other dates.")
    else:
        views.table(found, _narrow)
        text.caption(found.method)
        if found.video_figures:
            text.caption(ABOUT_VIDEOS)
    if found.awaits_advice:
        with calls, st.spinner("Working out what to do with each creative…"):
            performance(session.workspace(), view)
        st.rerun()


def _filters(account: AccountCounts, view: View) -> View:
    def choice(label: str, options: list[str], *, required: bool = False) -> str | None:
        return st.selectbox(
            label,
            options,
            index=0 if required else None,
            key=label.lower(),
            placeholder=label,
            width=150,
            label_visibility="collapsed",
            bind="query-params",
            on_change=views.first_page,
        )

    group = GROUPINGS[str(choice("Group", list(GROUPINGS), required=True))]
    chosen = {}
    for name in ("campaign", "placement"):
        options = sorted(choices(account, name)[:MOST_OPTIONS], key=str.casefold)
        chosen[name] = choice(name.capitalize(), options) if len(options) > 1 else None
    search = st.text_input(
        "Search",
        key="search",
        placeholder="Search",
        icon=":material/search:",
        label_visibility="collapsed",
        bind="query-params",
        on_change=views.first_page,
    )
    action = st.query_params.get("action")
    return replace(
        view,
        group=group,
        search=search,
        campaign=chosen["campaign"],
        placement=chosen["placement"],
        tag=st.query_params.get("tag"),
        action=action if action in LABELS else None,
    )


def _narrow(asked: Mapping[str, str]) -> None:
    """From a group to its creatives."""
    st.session_state.update(
        {name: asked[name] for name in ("campaign", "placement") & asked.keys()}
    )
    if "tag" in asked:
        st.query_params["tag"] = asked["tag"]
    st.session_state["group"] = next(iter(GROUPINGS))
    views.first_page()


def _tag_notice(tag: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(f"Only the ads tagged “{tag}”.")
        st.button("Show all", on_click=_forget_tag)


def _forget_tag() -> None:
    st.query_params.pop("tag", None)
    views.first_page()


def _calls(found: Performance) -> None:
    def choose() -> None:
        asked = dict(parse_qsl(urlsplit(st.session_state["calls"].opened or "").query))
        if asked.get("action"):
            st.query_params["action"] = asked["action"]
        else:
            st.query_params.pop("action", None)
        views.first_page()

    calls, cards = found.calls.droplevel("currency").reindex(list(LABELS), fill_value=0), ""
    for row in calls.itertuples():
        status, about = str(row.Index), MEANINGS[str(row.Index)]
        if row.at_stake:
            money = rough_money(row.at_stake, found.view.currency or "")
            about = f"{money}{' a week' * bool(found.account.periods.extent)} {STAKES[status]}"
        is_open = status == found.view.action
        cards += views.link_html(
            views.address("performance", action="" if is_open else status),
            f"<b><span>{LABELS[status]}</span> <span>{row.creatives:,}</span></b>"
            f'<span class="muted">{escape(about)}</span>',
            f'class="{views.TONES.get(status, "gray")}" aria-current="{str(is_open).lower()}"',
        )
    clickable.show(f'<div class="calls">{cards}</div>', key="calls", on_opened=choose)


def _goal(account: AccountCounts, view: View) -> None:
    goal = goal_of(account)[0]
    names = {each.label: name for name, each in METRICS.items() if account.support.allows(name)}
    names["Automatic"] = AUTOMATIC
    with st.popover(f"Goal: {goal.label}", icon=":material/flag:", key="aim", on_change="rerun"):
        default = goal.label if goal.chosen else "Automatic"
        label = st.segmented_control("Judge ads by", names, default=default, required=True)
        metric, target = names[str(label)], None
        if metric == AUTOMATIC:
            text.caption("The best that your counts support: ROAS, then CPA, then CTR.")
        else:
            scale, unit = {"ctr": (100, "in %"), "cpa": (1, "in money"), "roas": (1, "as in 3.5")}[
                metric
            ]
            stored = goal.target if goal.metric == metric else None
            typed = st.number_input(
                f"Target {label}, {unit} (optional)",
                min_value=0.0,
                max_value=99.0 if metric == "ctr" else None,
                value=stored and stored * scale,
                key=f"target-{metric}-{stored}",
            )
            target = typed / scale if typed else None
        text.caption("It holds for the whole workspace: rankings, Insights and experiments.")

        def save() -> None:
            set_goal(session.workspace(), metric, target, view.currency)
            st.session_state["aim"] = False

        st.button("Save the goal", type="primary", on_click=save)


def _downloads(found: Performance) -> None:
    def report() -> str:
        from adsee_engine.workflows.weekly_report import weekly_report  # slow to import

        return weekly_report(found.account.workspace, last=found.view.last).html

    def table() -> bytes:
        return performance(found.account.workspace, found.view).csv()

    download = partial(st.download_button, on_click="ignore", icon=":material/download:")
    download("CSV", table, "adsee-performance.csv", "text/csv")
    download("Weekly report", report, "adsee-weekly-report.html", "text/html", type="primary")
