"""Gather what the workspace knows about an ad that is to be edited."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from adsee_engine.creatives import Creative
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.features.record import AdFeatures
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.cluster.files import TaskFile
from adsee_engine.workflows.enhancing.lessons import tested_pairs
from adsee_engine.workflows.learning.features import features_of
from adsee_engine.workflows.learning.predictors import load_predictor
from db.queries.features import AdContent, ad_contents, category_key
from db.queries.models import ActiveModel, active_model
from db.queries.settings import read_settings
from db.workspace import Workspace

GONE = "This ad is no longer in the workspace."


@dataclass(frozen=True)
class Briefing:
    workspace: Workspace
    ad: AdContent
    settings: Settings
    model: ActiveModel | None = field(compare=False)
    advisor: Advisor = field(compare=False)

    @property
    def simulated(self) -> bool:
        return self.model.simulated if self.model else self.ad.simulated

    @property
    def refusal(self) -> str | None:
        """Why its picture is not even opened."""
        if not self.ad.creative_hash:
            return "The ad has no picture."
        return "The ad is marked as never to be edited." if self.ad.never_edit else None

    @property
    def picture(self) -> TaskFile:
        if self.refusal:
            raise EditRefusedError(self.refusal)
        return TaskFile(str(self.ad.creative_hash), self.workspace.files)

    def creative(self) -> Creative:
        return self.picture.creative()

    def unchanging(self) -> AdFeatures:
        """Only the paper's model needs what an edit cannot change, so only it waits for that."""
        if self.settings.training != "best":
            return features_of(self.workspace, [self.ad])
        return AdFeatures.of([category_key(self.ad.category)], self.settings)

    def original(self, creative: Creative) -> Original:
        return Original.read(creative.pixels, self.unchanging(), self.settings)


def briefing(workspace: Workspace, ad_id: str, request: Request) -> Briefing:
    if found := briefings(workspace, [ad_id], request):
        return found[0]
    raise InputError(GONE)


def briefings(workspace: Workspace, ad_ids: Sequence[str], request: Request) -> list[Briefing]:
    """For those of the ads that exist, in the order asked for."""
    with workspace.read() as connection:
        ads = {ad.ad_id: ad for ad in ad_contents(connection, ad_ids)}
        model = active_model(connection)
        settings, pairs = request.applied_to(read_settings(connection)), tested_pairs(connection)
    predictor = load_predictor(workspace, model) if model else None
    if predictor and not predictor.steers and settings.procedure == "fast":
        predictor = None

    @functools.cache
    def advisor(category: str) -> Advisor:
        return Advisor(predictor, pairs.slopes(category))

    found = (ads[ad_id] for ad_id in ad_ids if ad_id in ads)
    return [
        Briefing(workspace, ad, settings, model, advisor(category_key(ad.category))) for ad in found
    ]
