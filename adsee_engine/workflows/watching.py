"""How one ad's video is watched, beside the account's other videos."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from adsee_engine.counts.count import VIEWS
from adsee_engine.performance import watching
from adsee_engine.workflows.advice import account_of
from adsee_engine.workflows.performance_view import views_of
from db.queries.ad_counts import totals_by_currency
from db.workspace import Workspace


@dataclass(frozen=True)
class Watching:
    """Over all of the history."""

    rates: Mapping[str, float]  # those of `watching.NAMES` that its reports give
    usual: Mapping[str, float]  # the same for the median other video; NaN if there are too few
    opening: str  # the plays that its hook rate counts, such as "video_3s"; "" if it has none
    diagnosis: str
    simulated: bool  # whether its counts, or any other video's, are made up


def watching_of(workspace: Workspace, ad_id: str) -> Watching | None:
    """None if no report gave plays for it."""
    totals = workspace.query(totals_by_currency, ad_id)
    if not any(getattr(total, name) for total in totals for name in VIEWS):
        return None  # without adding up the whole account
    account = account_of(workspace)
    views = views_of(account, None)
    if (own := views[views.ad == account.row_of(ad_id)]).empty:
        return None
    found = watching.rates(own, ["ad"]).iloc[0]
    names = [name for name in watching.NAMES if pd.notna(found[name])]
    return Watching(
        {name: float(found[name]) for name in names},
        {name: float(found[f"usual_{name}"]) for name in names},
        own.opening.iloc[0],
        watching.diagnosis_of(found),
        bool(account.ads.simulated.to_numpy()[views.ad].any()),
    )
