"""The list of pages, and ways to get to one. A page's module is imported when it is opened."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import streamlit as st
from streamlit.navigation.page import Page

from dashboard.components import text


@dataclass(frozen=True)
class Screen:
    module: str  # in dashboard.pages
    title: str
    icon: str  # a Material symbol
    section: str = ""
    listed: bool = True


_SEE, _TEST, _SCORE = "What works?", "What would do better?", "Before you spend"
_WORKSPACE, _STUDIES = "Workspace", "The papers' studies"
# By the path in the URL. The first is the home page.
SCREENS = {
    "overview": Screen("overview", "Overview", "home"),
    "import": Screen("import_ads", "Import", "upload"),
    "pair": Screen("pairing", "Pair pictures", "link", listed=False),
    "performance": Screen("performance", "Performance", "monitoring", _SEE),
    "creative": Screen("creative", "Creative", "image", _SEE, listed=False),
    "ads": Screen("ads", "Ads", "grid_view", _SEE),
    "ad": Screen("ad", "Ad", "image", _SEE, listed=False),
    "insights": Screen("insights", "Insights", "lightbulb", _SEE),
    "tags": Screen("tags", "Tags", "sell", _SEE),
    "review": Screen("review", "Review", "fact_check", _TEST),
    "export": Screen("export", "Export", "download", _TEST),
    "experiments": Screen("experiments", "Experiments", "science", _TEST),
    "experiment": Screen("experiment", "Experiment", "science", _TEST, listed=False),
    "pre-launch": Screen("pre_launch", "Score new ads", "rocket_launch", _SCORE),
    "headlines": Screen("headlines", "Headlines", "title", _SCORE),
    "clicks": Screen("placements", "Placements", "ads_click", _SCORE),
    "model": Screen("training", "Training", "school", _WORKSPACE),
    "brand": Screen("brand", "Brand", "palette", _WORKSPACE),
    "settings": Screen("settings", "Settings", "settings", _WORKSPACE),
    "jobs": Screen("jobs", "Jobs", "manufacturing", _WORKSPACE),
    "effects": Screen("effects", "What variants do", "tune", _STUDIES),
    "compare": Screen("compare", "Compare models", "leaderboard", _STUDIES),
    "cold-start": Screen("cold_start", "Ads with no history", "new_releases", _STUDIES),
}


def page(path: str) -> Page:
    screen = SCREENS[path]

    def show() -> None:
        importlib.import_module(f"dashboard.pages.{screen.module}").show()

    return st.Page(
        show,
        title=screen.title,
        icon=f":material/{screen.icon}:",
        url_path=path,
        default=path == next(iter(SCREENS)),
        visibility="visible" if screen.listed else "hidden",
    )


def sections() -> dict[str, list[Page]]:
    grouped: dict[str, list[Page]] = {}
    for path, screen in SCREENS.items():
        grouped.setdefault(screen.section, []).append(page(path))
    return grouped


def link(path: str, label: str, /, **query: str) -> None:
    """`label` is Markdown, so it must not hold a user's text."""
    st.page_link(page(path), label=label, query_params=query)


def go(path: str, /, **query: str) -> None:
    st.switch_page(page(path), query_params=query)


def button_to(path: str, label: str, /, *, primary: bool = True, **query: str) -> None:
    if st.button(label, type="primary" if primary else "secondary"):
        go(path, **query)


def lead_on(headline: str, advice: str, path: str, label: str) -> None:
    """An empty state, with a button to the page that fills it."""
    with st.container(key="lead-on", horizontal_alignment="center"):
        text.empty_state(headline, advice)
        button_to(path, label)


def tabs(views: Mapping[str, Callable[[], object]]) -> str:
    """Draw only the open one, which the address remembers, and return its label."""
    drawn = dict(zip(views, st.tabs(list(views), key="tab", bind="query-params"), strict=True))
    label = next(label for label, tab in drawn.items() if tab.open)
    with drawn[label]:
        views[label]()
    return label
