"""Compare the ads by their tags and faces, and write a designer's brief from that."""

import base64
from dataclasses import asdict, dataclass
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from adsee_engine.errors import InputError
from adsee_engine.features.tags.built_in import IDEAS
from adsee_engine.goal import METRICS, Goal
from adsee_engine.performance.brief import Brief, write_brief
from adsee_engine.performance.differences import LEAST_CREATIVES, Campaigns
from adsee_engine.performance.insights import LEAST_ADS
from adsee_engine.performance.traits import (
    FACE_WORDS,
    LEVEL,
    VIDEO_WORDS,
    Trait,
    TraitFinding,
    find_traits,
)
from adsee_engine.workflows.insights import counted_ads
from adsee_engine.workflows.tagged import Tagging, tagging_of
from db.queries.goal import read_goal
from db.queries.library import get_ads
from db.queries.tags import results_by_ad
from db.workspace import Workspace

_FACE_SIZE_STEP = np.log10(2)  # twice the area


@dataclass(frozen=True, eq=False)
class Briefing:
    brief: Brief
    findings: list[TraitFinding]
    ads: int
    creatives: int
    category: str | None
    goal: str
    simulated: bool
    unread: int  # ads that count only for the tags from the user's own table

    def results(self) -> dict[str, object]:
        """As plain values."""
        findings = [
            vars(each) | {"trait": each.trait.name, "source": each.trait.source}
            for each in self.findings
        ]
        own = {name: value for name, value in vars(self).items() if name != "brief"}
        return asdict(self.brief) | own | {"findings": findings}

    @property
    def scope(self) -> str:
        among = f" in {self.category}" if self.category else ""
        counts = "simulated " * self.simulated + METRICS[self.goal].result
        return f"From the {counts} of {self.ads:,} ads{among}, with {self.creatives:,} creatives."

    @property
    def method(self) -> str:
        if not self.findings:
            return (
                f"Nothing could be compared yet. That takes {LEAST_CREATIVES} creatives with a tag "
                f"and {LEAST_CREATIVES} without it, in campaigns that ran both."
            )
        return (
            "Each ad is compared with others of its own campaign, and a creative counts once "
            f"however many ads share it. The ranges are {1 - LEVEL:.0%} intervals, over all "
            f"{len(self.findings):,} comparisons. A step is about the usual difference between two "
            "portraits, or twice as much of a face's area or a video's measure. These are "
            "associations: only a test shows what a change would do."
        )


def briefing_of(
    workspace: Workspace, category: str | None = None, goal: str | None = None
) -> Briefing:
    """By the workspace's goal unless another is named, or by clicks if too few ads allow that."""
    return _briefing(workspace, workspace.stamp, category, goal)


def brief_html(workspace: Workspace, briefing: Briefing) -> str:
    """One page, with its pictures inside it."""
    sections = briefing.brief.sections
    ids = [ad for _, advice, _ in sections for each in advice for ad in each.examples]
    paths = {
        ad.ad_id: workspace.files.thumbnail_path(ad.creative_hash)
        for ad in workspace.query(get_ads, ids)
        if ad.creative_hash
    }
    pictures = {
        ad_id: base64.b64encode(path.read_bytes()).decode()
        for ad_id, path in paths.items()
        if path.exists()
    }
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(briefing=briefing, pictures=pictures, today=date.today())


@lru_cache(maxsize=4)
def _briefing(
    workspace: Workspace, _stamp: str, category: str | None, asked: str | None
) -> Briefing:
    tagging = tagging_of(workspace)
    for goal in [Goal(asked)] if asked else [workspace.query(read_goal), Goal()]:
        results = workspace.query(results_by_ad, goal.result, goal.outlay)
        ads = counted_ads(tagging).in_category(category).reset_index(names="row")
        ads = ads.merge(results, on="ad_id")
        if ads.ad_id.nunique() >= LEAST_ADS:
            return _compared(tagging, ads, category, goal.metric)
    among = f' in the category "{category}"' if category else ""
    raise InputError(
        f"A brief needs {LEAST_ADS} ads with {goal.outlay} and {goal.result}, and there are "
        f"{ads.ad_id.nunique()}{among}."
    )


def _events(ads: pd.DataFrame, goal: str) -> np.ndarray:
    """Revenue is counted in orders of the usual value, which says how much of it is luck."""
    result = ads.result.clip(lower=0, upper=ads.outlay if goal == "ctr" else None)
    if goal != "roas":
        return result.to_numpy()
    orders = ads.conversions.where(ads.conversions > 0, 1).where(result > 0, 0)  # at least one
    sums = pd.DataFrame({"revenue": result, "orders": orders}).groupby(ads.stratum).transform("sum")
    return (result * sums.orders / sums.revenue).fillna(0).to_numpy()


def _compared(tagging: Tagging, ads: pd.DataFrame, category: str | None, goal: str) -> Briefing:
    rows, campaign = ads.row.to_numpy(), ads.campaign.fillna(ads.category)
    ads = ads.assign(stratum=ads.groupby([campaign, ads.currency], dropna=False).ngroup())
    campaigns = Campaigns.of(
        ads.outlay.to_numpy(), _events(ads, goal), ads.stratum.to_numpy(), ads.copies.to_numpy()
    )

    def of_video(name: str, added: float = 0) -> np.ndarray:
        return np.log2(added + tagging.of_ads(tagging.pictures.seen.of_video(name))[rows])

    def has(name: str) -> np.ndarray:
        values, tag = np.heaviside(tagging.margins(name)[rows], 0), tagging.automatic.get(name)
        if tag and tag.of_videos:
            values[np.isnan(of_video("seconds"))] = np.nan
        return values

    def measure(name: str) -> np.ndarray:
        values = tagging.of_ads(tagging.pictures.seen.measure(name))[rows]
        return values / _FACE_SIZE_STEP if name == "face_size" else values.clip(-3, 3)

    traits = [
        *(Trait(name, tagging.source(name), partial(has, name)) for name in tagging.names),
        *(
            Trait(label, "face", partial(measure, name), more, less)
            for name, (label, more, less) in FACE_WORDS.items()
        ),
        *(
            Trait(label, "video", partial(of_video, name, added), more, less)
            for name, (label, more, less, added) in VIDEO_WORDS.items()
        ),
    ]
    findings = find_traits(traits, campaigns, ads.ad_id.to_numpy())
    untried = [
        name
        for name in IDEAS
        if campaigns.count(has(name) == 1) < LEAST_CREATIVES <= campaigns.count(has(name) == 0) / 2
    ]
    return Briefing(
        write_brief(findings, untried, goal),
        findings,
        ads.ad_id.nunique(),
        ads.copies.nunique(),
        category,
        goal,
        bool(ads.simulated.any()),
        int(((ads.picture < 0) & ads.creative_hash.notna()).sum()),
    )
