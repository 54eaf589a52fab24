"""How each creative did, and what to do with it: the same for the page, the command and Python."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from adsee_engine.goal import Goal
from adsee_engine.performance import ranking, watching
from adsee_engine.performance.actions import EVENTS_TO_KEEP
from adsee_engine.performance.periods import LATE_DAYS, DateRange
from adsee_engine.performance.reasons import LABELS, reason
from adsee_engine.tables.writing import csv_bytes
from adsee_engine.workflows.advice import (
    AccountCounts,
    CreativeAdvice,
    account_of,
    advice_of,
    goal_of,
)
from adsee_engine.workflows.performance_view import (
    View,
    counts_of,
    days_of,
    filtered,
    in_groups,
    views_of,
)
from db.workspace import Workspace

_CALLED = ("action", "running", "fatigued", "at_stake", "idle_days", "number")


@dataclass(frozen=True, eq=False)
class Performance:
    account: AccountCounts
    view: View
    goal: Goal
    days: DateRange | None
    before: DateRange | None
    advice: CreativeAdvice | None
    counts: pd.DataFrame  # by ad and placement, the largest first, after the filters
    rows: pd.DataFrame  # in order; `currency` is a place in the account's
    totals: pd.DataFrame  # by currency
    calls: pd.DataFrame  # by currency and status: `creatives` and `at_stake`, whatever the action
    notes: list[str]
    awaits_advice: bool  # its actions are then not to be shown

    @property
    def has_actions(self) -> bool:
        return self.view.group == "creative" and not self.awaits_advice

    @property
    def simulated(self) -> bool:
        return bool(self.account.ads.simulated.to_numpy()[self.counts.ad].any())

    @property
    def figures(self) -> list[str]:
        """Those worth a column. With money to show, the counts behind the rates are left out."""
        had = [name for name in ranking.FIGURES if self.totals[name].notna().any()]
        shown = ("spend", "conversions", *ranking.RATES) if "spend" in had else had
        return [name for name in shown if name in had]

    @property
    def video_figures(self) -> list[str]:
        """The rates of watching that any of its counts give."""
        return [name for name in watching.NAMES if name in self.totals]

    @property
    def last(self) -> date | None:
        """The day that the actions are as of."""
        return self.advice.last if self.advice else None

    @property
    def scope(self) -> str:
        if self.days is None:
            extent = self.account.periods.extent
            return f"All counts: {extent}." if extent else "All counts. They have no dates."
        before = f", against the {len(self.before):,} days before" if self.before else ""
        return f"{self.days}{before.replace(' 1 days', ' day')}."

    @property
    def method(self) -> str:
        money = f" Money is in {self.view.currency}." if self.view.currency else ""
        return (
            "Actions are forecasts from each creative's recent weeks, beside other ads in the same "
            "campaign, audience and placement, and trusted only as far as this account's past "
            f"differences have lasted. Only a test shows what a change would do.{money}"
        )

    def reason(self, row: Any) -> str:
        """Of one of its rows, if they are creatives."""
        return reason(row, self.goal, self.account.currencies[row.currency], self.last)

    def table(self) -> pd.DataFrame:
        """Its rows, as a user is given them."""
        rows = self.rows
        table = self._plain(rows[["name", "currency", *ranking.FIGURES, "trend"]])
        if self.view.group in ("creative", "ad"):
            ads = self.counts.drop_duplicates(["ad", "currency"])
            ids = self.account.ads.ad_id.to_numpy()[ads.ad]
            places = ads.groupby([self.view.group, "currency"]).indices
            keys = zip(rows[self.view.group], rows.currency, strict=True)
            table.insert(1, "ad_ids", [sorted(ids[places[key]]) for key in keys])
        if self.view.group == "creative":
            table = table.join(rows[["action", "fatigued", "running", "at_stake"]])
            table["reason"] = list(map(self.reason, rows.itertuples()))
        table = table.join(rows.filter([*self.video_figures, "diagnosis"]))
        return table.assign(simulated=self.simulated).reset_index(drop=True)

    def results(self) -> dict[str, object]:
        """As plain values."""
        return {
            "goal": self.goal,
            "days": self.days,
            "days_before": self.before,
            "totals": _records(self._plain(self.totals.reset_index())),
            f"{self.view.group}s": _records(self.table()),
            "notes": self.notes,
        }

    def csv(self) -> bytes:
        table = self.table()
        if "ad_ids" in table:  # worded, since a spreadsheet would round one long id
            table["ad_ids"] = [", ".join(f"Ad {each}" for each in ids) for ids in table.ad_ids]
        return csv_bytes(list(table), (list(row.values()) for row in _records(table)))

    def _plain(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = np.array([name or None for name in self.account.currencies])
        rows = rows.assign(currency=names[rows.currency.to_numpy()])
        rows = rows.round(dict.fromkeys(ranking.COUNTS, 6)).replace(np.inf, np.nan)
        return rows.astype({"impressions": int, "clicks": int})


def performance(workspace: Workspace, view: View, *, figures_first: bool = False) -> Performance:
    """With `figures_first`, it does not wait for advice that is slow to work out."""
    account = account_of(workspace)
    goal, note = goal_of(account, view.goal)
    periods, days = account.periods, days_of(account, view)
    before = periods.before(days) if days else None
    extent = periods.extent
    last = min((days or extent).last, extent.last) if extent else None
    awaits_advice = figures_first and not view.action and account.is_advice_slow(goal, last)
    advice = None if awaits_advice else advice_of(account, goal, last)
    now = filtered(account, view, counts_of(account, days))
    earlier = filtered(account, view, counts_of(account, before)) if before else None
    views = views_of(account, days)
    views = filtered(account, view, views) if len(views) else views
    calls = _calls(account, days, advice, goal)
    listed = calls.reindex(_creatives(now).unique())
    tally = listed.groupby(["currency", "status"]).at_stake.agg(creatives="size", at_stake="sum")
    if view.action:
        chosen = calls.index[calls.status == view.action]
        now, views = (each[_creatives(each).isin(chosen)] for each in (now, views))
        earlier = None if earlier is None else earlier[_creatives(earlier).isin(chosen)]

    def compared(by: list[str], figures: list[str]) -> pd.DataFrame:
        def sums(counts: pd.DataFrame) -> pd.DataFrame:
            return ranking.summed(in_groups(account, counts, by), by)

        found = ranking.beside(sums(now), None if earlier is None else sums(earlier), figures)
        return found.join(_watched(account, views, by)) if len(views) else found

    rows = compared([view.group], [goal.metric]).rename(columns={f"{goal.metric}_change": "trend"})
    rows = rows.sort_values(["spend", "impressions"], ascending=False, kind="stable")
    if view.group == "creative":
        rows = rows.join(calls).sort_values("urgency", kind="stable")
    rows = _named(account, rows.reset_index(), now, view.group)
    if view.sort in rows:
        rows = ranking.in_order(rows, view.sort, ascending=view.ascending)
    notes = [note, *_notes(account, view, goal, days, last)]
    totals = compared([], list(ranking.FIGURES)).sort_index()
    return Performance(
        account,
        view,
        goal,
        days,
        before,
        advice,
        now,
        rows,
        totals,
        tally,
        list(filter(None, notes)),
        awaits_advice,
    )


@lru_cache(maxsize=4)
def _calls(
    account: AccountCounts, days: DateRange | None, advice: CreativeAdvice | None, goal: Goal
) -> pd.DataFrame:
    """The advice on each creative of these days, which no filter changes."""
    sums = ranking.summed(counts_of(account, days), ["creative"])
    calls = advice.actions.reindex(sums.index) if advice else sums[[]].reindex(columns=_CALLED)
    had = sums.clicks if goal.metric == "ctr" else sums.conversions
    long_ago = pd.Series(np.where(had >= EVENTS_TO_KEEP, "keep", "too_early"), sums.index)
    calls = calls.assign(
        action=long_ago.where(calls.action.isna(), calls.action),
        running=calls.running.eq(True),
        fatigued=calls.fatigued.eq(True),
    )
    status = calls.action.where(calls.running, "stopped")
    return calls.assign(status=status, urgency=pd.Index(LABELS).get_indexer(status))


def _watched(account: AccountCounts, views: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Only a single video has a diagnosis."""
    names = [name for name in watching.NAMES if views[f"{name}_base"].any()]
    rates = watching.rates(in_groups(account, views, by), [*by, "currency"])
    return rates[names + ["diagnosis"] * (by in (["creative"], ["ad"]))]


def _creatives(counts: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(counts[["creative", "currency"]])


def _named(
    account: AccountCounts, rows: pd.DataFrame, counts: pd.DataFrame, group: str
) -> pd.DataFrame:
    """A creative goes by the name and the picture of its largest ad."""
    if group not in ("creative", "ad"):
        return rows.assign(name=rows[group])
    if group == "creative":
        ads = counts.drop_duplicates(["ad", "currency"]).groupby(["creative", "currency"]).ad
        rows = rows.join(ads.agg(ad="first", ad_count="size"), on=["creative", "currency"])
    columns = ["name" if group == "creative" else "ad_name", "ad_id", "creative_hash", "campaign"]
    described = account.ads[[*columns, "ad_group"]].take(rows.ad).set_axis(rows.index)
    return rows.join(described.rename(columns={"ad_name": "name"}))


def _notes(
    account: AccountCounts, view: View, goal: Goal, days: DateRange | None, last: date | None
) -> list[str]:
    periods, notes = account.periods, []
    if days and (cut := periods.cut_by(days).impressions.sum()):
        spans = periods.cut_by(days)
        whole = DateRange(
            min(days.first, spans["first"].min().date()), max(days.last, spans["last"].max().date())
        )
        notes.append(
            f"These dates cut through rows that cover several days. A row cannot be split, so "
            f"their {cut:,.0f} impressions are left out. {whole} would hold them."
        )
    if days and (undated := periods.undated.impressions.sum()):
        notes.append(f"{undated:,.0f} impressions have no date, and count only with no date range.")
    extent = periods.extent
    if extent and last == extent.last and periods.arrived(goal, extent.last) < 1:
        notes.append(
            f"The last {LATE_DAYS} days have unusually few conversions, and more may still arrive. "
            "Actions allow for that; the figures are as reported."
        )
    if view.group == "tag":
        notes.append("An ad counts under each of its tags, so the rows do not add up to the total.")
    return notes


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
