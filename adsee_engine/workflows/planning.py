"""Plan a test from a workspace's own traffic and goal."""

from datetime import date

import sqlalchemy as sa

from adsee_engine.experiments import wording
from adsee_engine.experiments.planner import DailyTraffic, Needs, Wish, needs
from db.queries.experiment_arms import sent_arms
from db.queries.experiments import Experiment, loads_of
from db.queries.goal import read_goal
from db.queries.traffic import recent_traffic
from db.workspace import Workspace


def plan_test(
    workspace: Workspace | None, wish: Wish, traffic: DailyTraffic | None = None
) -> Needs:
    """With no dated counts, the traffic is the wish's own or an example.

    `traffic` is the workspace's, for a caller that has read it already.
    """
    if workspace is None:
        return needs(wish, DailyTraffic(), "ctr", date.today())
    with workspace.read() as connection:
        traffic = traffic or daily_traffic(connection)
        return needs(wish, traffic, read_goal(connection).metric, date.today())


def awaited(workspace: Workspace, experiment: Experiment) -> list[str]:
    """What an export's experiment waits for, and what its plan can show. Empty once it runs."""
    with workspace.read() as connection:
        arms = sent_arms(connection).get(experiment.id)
        if not arms or loads_of(connection, experiment.id):
            return []
        traffic = daily_traffic(connection)
    days = experiment.planned_days
    lines = [
        f"It is planned for {wording.days(days)} from when its ads first run together."
        if days
        else "It has no fixed end.",
        "Import your ordinary report once they run, and their rows reach it by themselves.",
    ]
    if days and traffic != DailyTraffic():
        wish = Wish(experiment.smallest_lift, days, ads=len({arm.ad_id for arm in arms}))
        lines += plan_test(workspace, wish, traffic).summary
    return lines


def daily_traffic(connection: sa.Connection) -> DailyTraffic:
    recent = recent_traffic(connection)
    if recent is None or not recent.clicks:
        return DailyTraffic()
    daily = recent.impressions / ((recent.last - recent.first).days + 1)
    return DailyTraffic(
        daily,
        min(recent.clicks / recent.impressions, 0.99),
        min(recent.conversions / recent.impressions, 0.99) if recent.conversions else None,
        recent.cost,
        recent.currency,
        recent.ads,
        min(recent.spread or 0, DailyTraffic.spread),
        f"your {7 * daily:,.0f} impressions a week",
    )
