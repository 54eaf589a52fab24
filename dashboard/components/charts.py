"""Every chart is drawn through here, so that all share one look."""

import html

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.palette import SERIES


def chart_text(text: str) -> str:
    """A user's text for a label or a tooltip, where Plotly would read tags."""
    return html.escape(text, quote=False)


def show_chart(figure: go.Figure, *, height: int = 320, key: str | None = None) -> None:
    figure.update_layout(
        colorway=SERIES,
        height=height,
        margin={"l": 0, "r": 8, "t": 28, "b": 0},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
    )
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
