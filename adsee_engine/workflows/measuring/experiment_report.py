"""An experiment as one HTML file, which needs no network and no AdSEE to read."""

import base64
from datetime import date
from pathlib import Path

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from adsee_engine.experiments import exhibits, figures, wording
from adsee_engine.experiments.per_ad import distributions
from adsee_engine.workflows.measuring.experiment_results import ExperimentResults
from db.workspace import Workspace

COLOURS = figures.Colours("#0072B2", "#E69F00", "#8A919C")
MOST_ADS = 50  # each brings two pictures into the file


def report_html(workspace: Workspace, results: ExperimentResults) -> str:
    def thumbnail(ad_id: str, arm: str) -> str | None:
        picture = results.pictures.get((ad_id, arm))
        if picture is None:
            return None
        path = workspace.files.thumbnail_path(picture.creative_hash)
        return base64.b64encode(path.read_bytes()).decode() if path.exists() else None

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["chart"] = _chart
    return environment.get_template("experiment_report.html").render(
        results=results,
        today=date.today(),
        colours=COLOURS,
        most_ads=MOST_ADS,
        plotly_js=get_plotlyjs(),
        exhibits=exhibits,
        figures=figures,
        wording=wording,
        distributions=distributions,
        thumbnail=thumbnail,
    )


def _chart(figure: go.Figure | None) -> str:
    if figure is None:
        return ""
    figure.update_layout(
        template="plotly_white",
        height=figure.layout.height or 320,
        margin={"l": 50, "r": 10, "t": 30, "b": 50},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
    return figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
