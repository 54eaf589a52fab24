"""Gather what the workspace knows about an ad that is to be edited."""

from dataclasses import dataclass, field

from adsee_engine.creatives import Creative
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.features.record import AdFeatures
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.creatives import load_creative
from adsee_engine.workflows.features import features_of
from adsee_engine.workflows.lessons import tested_pairs
from adsee_engine.workflows.predictors import load_predictor
from db.queries.features import AdContent, ad_contents, category_key
from db.queries.models import ActiveModel, active_model
from db.queries.settings import read_settings
from db.workspace import Workspace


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

    def creative(self) -> Creative:
        if not self.ad.creative_hash:
            raise EditRefusedError("The ad has no picture.")
        if self.ad.never_edit:
            raise EditRefusedError("The ad is marked as never to be edited.")
        return load_creative(self.workspace, self.ad.creative_hash)

    def original(self, creative: Creative) -> Original:
        """Only the paper's model needs what an edit cannot change, so only it waits for that."""
        known = AdFeatures.of([category_key(self.ad.category)], self.settings)
        if self.settings.training != "best":
            known = features_of(self.workspace, [self.ad])
        return Original.read(creative.pixels, known, self.settings)


def briefing(workspace: Workspace, ad_id: str, request: Request) -> Briefing:
    with workspace.read() as connection:
        found, model = ad_contents(connection, [ad_id]), active_model(connection)
        settings, pairs = request.applied_to(read_settings(connection)), tested_pairs(connection)
    if not found:
        raise InputError("This ad is no longer in the workspace.")
    predictor = load_predictor(workspace, model) if model else None
    if predictor and not predictor.steers and settings.procedure == "fast":
        predictor = None
    steering, judging = (half.slopes(category_key(found[0].category)) for half in pairs.halves())
    return Briefing(workspace, found[0], settings, model, Advisor(predictor, steering, judging))
