"""Plan a test from the workspace's own traffic."""

import streamlit as st

from adsee_engine.experiments import wording
from adsee_engine.experiments.planner import MOST_ADS, USUAL_ADS, USUAL_SHARE, DailyTraffic, Wish
from adsee_engine.experiments.planning import MOST_DAYS
from adsee_engine.goal import METRICS, written
from adsee_engine.workflows.planning import daily_traffic, plan_test
from dashboard import session
from dashboard.components import text


@text.faults_shown()
def planner() -> None:
    traffic = session.query(daily_traffic)
    found = plan_test(session.workspace(), _wish(traffic), traffic)
    shown = {
        each.question: f"Sees {wording.percent(each.smallest_lift)}"
        if each.smallest_lift
        else "Too small"
        for each in found.questions
    }
    shown |= {"Cost": written("spend", found.cost, found.currency)} if found.cost else {}
    shown |= {"Ends on": f"{found.last_day.day} {found.last_day:%B}"}
    for column, (label, value) in zip(st.columns(len(shown)), shown.items(), strict=True):
        column.metric(label, value, border=True)
    text.notice("\n".join(found.summary))
    text.caption(
        f"The test is judged by {METRICS[found.goal].label}. It would see the smallest lift four "
        "times in five. A change helps some ads more than others, so whether it works in general "
        "takes more ads, and past a point more days do not help."
    )


def _wish(traffic: DailyTraffic) -> Wish:
    is_known, usual = traffic != DailyTraffic(), Wish()
    with st.grid(3):
        weekly = st.number_input(
            "Your impressions a week",
            1,
            10**13,
            max(round(7 * traffic.impressions), 1),
            10_000,
            help="From your last four weeks."
            if is_known
            else "Import dated counts to fill this in.",
        )
        budget = share = rate = None
        ways = ["A share of traffic", *["A budget"] * bool(traffic.cost)]
        if len(ways) > 1 and st.selectbox("Give the test", ways) == ways[1]:
            start = USUAL_SHARE * usual.days * traffic.impressions * (traffic.cost or 0)
            label = f"Budget, {traffic.currency}" if traffic.currency else "Budget"
            budget = st.number_input(label, 1, 10**13, max(round(start), 1), 100)
        else:
            share = (
                st.number_input("Share of traffic, %", 1, 100, round(100 * USUAL_SHARE), 5) / 100
            )
        if not is_known:
            start = 100 * traffic.click_rate
            rate = st.number_input("CTR, %", 0.01, 99.0, start, 0.5, format="%g") / 100
        days = st.number_input("Days", 1, MOST_DAYS, usual.days)
        ads = st.number_input(
            "Ads", 1, MOST_ADS, min(traffic.ads, USUAL_ADS), help="Pairs of original and variant."
        )
        lift = st.number_input("Lift to ask about, %", 0.1, 500.0, 100 * usual.lift, 1.0, "%g")
        split = st.selectbox("Traffic between ads", ["Uneven, as ad servers give it", "Even"])
    is_own = is_known and weekly == round(7 * traffic.impressions)
    return Wish(
        lift / 100,
        days,
        ads,
        share,
        budget,
        None if is_own else weekly,
        click_rate=rate,
        traffic_sd=0.0 if split == "Even" else None,
    )
