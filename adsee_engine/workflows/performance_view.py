"""Which counts a person asks to see: the dates, the filters and the grouping."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from adsee_engine.errors import InputError
from adsee_engine.performance import ranking, watching
from adsee_engine.performance.periods import DateRange
from adsee_engine.performance.reasons import LABELS
from adsee_engine.workflows.advice import AccountCounts
from db.queries.performance import placements, sums_by_ad, views_by_ad

GROUPS = ("creative", "campaign", "placement", "tag", "ad")
SORTS = ("at_stake", "name", *ranking.FIGURES, "trend", *watching.NAMES)
NOT_STATED = "Not stated"  # in place of a campaign or a placement


@dataclass(frozen=True)
class View:
    """With no dates it covers all of the history, undated counts too."""

    goal: str | None = None
    first: date | None = None
    last: date | None = None
    group: str = GROUPS[0]
    sort: str = SORTS[0]
    ascending: bool = False
    currency: str | None = None
    campaign: str | None = None
    placement: str | None = None
    tag: str | None = None
    action: str | None = None  # or "stopped"
    search: str = ""
    creative_of: str | None = None  # an ad's id

    def __post_init__(self) -> None:
        for name, known in {"group": GROUPS, "sort": SORTS, "action": LABELS}.items():
            if (value := getattr(self, name)) is not None and value not in known:
                raise InputError(f'{name} cannot be "{value}". Use {" or ".join(known)}.')


@lru_cache(maxsize=2)
def choices(account: AccountCounts, column: str) -> list[str]:
    """The campaigns, those with most ads first, or the placements."""
    is_campaign = column == "campaign"
    names = account.ads.campaign if is_campaign else account.workspace.query(placements)
    return pd.Series(names, dtype=object).fillna(NOT_STATED).value_counts().index.tolist()


def days_of(account: AccountCounts, view: View) -> DateRange | None:
    if not (view.first or view.last):
        return None
    if (extent := account.periods.extent) is None:
        raise InputError("These counts have no dates. Import an export that is split by day.")
    first = view.first or min(extent.first, view.last or date.max)
    return DateRange(first, view.last or max(extent.last, first))


@lru_cache(maxsize=8)
def counts_of(account: AccountCounts, days: DateRange | None) -> pd.DataFrame:
    """A report leaves a cell blank for no conversions, so that is zero where others give some."""
    ends = (days.first, days.last) if days else (None, None)
    counts = account.numbered(account.workspace.query(sums_by_ad, *ends))
    reported = account.numbered(account.periods.sums).groupby("currency").count() > 0
    for name in ("conversions", "revenue"):
        blank = counts[name].isna() & counts.currency.isin(reported.index[reported[name]])
        counts[name] = counts[name].mask(blank, 0)
    counts = counts.sort_values(["spend", "impressions", "ad"], ascending=[False, False, True])
    return _labelled(account, ranking.with_paid(counts))


@lru_cache(maxsize=4)
def views_of(account: AccountCounts, days: DateRange | None) -> pd.DataFrame:
    """Each video is set beside all the others of these days, whatever the filters."""
    ends = (days.first, days.last) if days else (None, None)
    sums = _labelled(account, account.numbered(account.workspace.query(views_by_ad, *ends)))
    return watching.compared(sums) if len(sums) else sums


def _labelled(account: AccountCounts, counts: pd.DataFrame) -> pd.DataFrame:
    return counts.assign(
        creative=account.ads.creative.to_numpy()[counts.ad],
        campaign=account.ads.campaign.fillna(NOT_STATED).array.take(counts.ad),
        placement=counts.placement.fillna(NOT_STATED),
    )


def filtered(account: AccountCounts, view: View, counts: pd.DataFrame) -> pd.DataFrame:
    ads = account.ads
    wanted = np.ones(len(ads), dtype=bool)
    for word in view.search.split():
        texts = (ads[name] for name in ("name", "ad_name", "ad_id", "campaign", "ad_group"))
        wanted &= np.any([t.str.contains(word, case=False, regex=False) for t in texts], axis=0)
    if view.tag is not None:
        wanted &= _tagged(account, view.tag)[view.tag]
    if view.creative_of is not None:
        wanted &= (ads.creative == ads.creative[account.row_of(view.creative_of)]).to_numpy()
    kept = wanted[counts.ad]
    for name in ("campaign", "placement"):
        if (value := getattr(view, name)) is not None:
            kept &= (counts[name] == value).to_numpy()
    if view.currency is not None:
        if view.currency.upper() not in account.currencies:
            raise InputError(f'No counts are in "{view.currency}".')
        kept &= counts.currency.to_numpy() == account.currencies.index(view.currency.upper())
    return counts if kept.all() else counts[kept]


def _tagged(account: AccountCounts, name: str | None = None) -> dict[str, np.ndarray]:
    """A mask of the account's ads for one tag, or for each."""
    from adsee_engine.workflows.tagged import tagging_of  # slow to import

    tagging = tagging_of(account.workspace)
    rows = pd.Index(tagging.ads.table.ad_id).get_indexer(account.ads.ad_id)
    spelt = {each: each for each in tagging.names} if name is None else {name: tagging.named(name)}
    return {asked: np.append(tagging.margins(own) > 0, False)[rows] for asked, own in spelt.items()}


def in_groups(account: AccountCounts, counts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """An ad counts under each of its tags."""
    if by != ["tag"]:
        return counts
    numbers = counts.select_dtypes("number")
    parts = [numbers[has[counts.ad]].assign(tag=tag) for tag, has in _tagged(account).items()]
    return pd.concat([numbers[:0].assign(tag=""), *parts])
