"""The list of pages, and ways to get to one. A page's module is imported when it is opened."""

import importlib
from dataclasses import dataclass

import streamlit as st
from streamlit.navigation.page import Page


@dataclass(frozen=True)
class Screen:
    module: str  # in dashboard.pages
    title: str
    icon: str  # a Material symbol
    section: str = ""
    listed: bool = True


# By the path in the URL. The first is the home page.
SCREENS = {
    "jobs": Screen("jobs", "Jobs", "manufacturing", "Workspace"),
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
