"""From an ad's picture to its verdict and edited file. It needs no workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from adsee_engine.creatives import Creative, encode
from adsee_engine.editing.choice import editor_for
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.model_file import from_bytes
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.enhance import Enhancement, enhance
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.cluster.files import TaskFile
from db.queries.edits import NewEdit
from db.queries.features import AdContent
from db.queries.models import ActiveModel


@dataclass(frozen=True)
class Search:
    ad: AdContent
    picture: TaskFile
    settings: Settings
    request: Request
    model: ActiveModel | None
    unchanging: AdFeatures = field(compare=False)
    lessons: Advisor = field(compare=False)  # with no predictor: one is shared by every search


@dataclass(frozen=True)
class Proposal:
    edit: NewEdit
    picture: bytes | None = None

    @classmethod
    def of(cls, ad: AdContent, creative: Creative | None, result: Enhancement) -> Self:
        edit = NewEdit(
            ad.ad_id, ad.creative_hash, result.verdict, result.reason, editor=result.editor
        )
        if lift := result.lift:
            edit = replace(edit, predicted_lift=lift.lift, low=lift.low, high=lift.high)
        if not (result.edit and creative):
            return cls(edit)
        edit = replace(
            edit,
            directions=result.directions,
            coefficients=result.edit.coefficients.tolist(),
            identity_distance=result.edit.identity_distance,
        )
        return cls(edit, encode(creative, result.edit.pixels))


@dataclass(frozen=True)
class Searcher:
    """Its predictor goes to another machine as the model's file."""

    predictor: Predictor | None
    model_file: TaskFile | None
    settings: Settings

    def __call__(self, searches: Sequence[Search]) -> list[Proposal]:
        return [propose(search, self.predictor) for search in searches]

    def __reduce__(self) -> tuple[Any, ...]:
        return _searcher, (self.model_file if self.predictor else None, self.settings)


def _searcher(model_file: TaskFile | None, settings: Settings) -> Searcher:
    predictor = from_bytes(model_file.read(), settings) if model_file else None
    return Searcher(predictor, model_file, settings)


def propose(search: Search, predictor: Predictor | None) -> Proposal:
    creative, advisor = search.picture.creative(), replace(search.lessons, predictor=predictor)
    try:
        original = Original.read(creative.pixels, search.unchanging, search.settings)
        editor = editor_for(creative, search.settings, original.faces)
        result = enhance(editor, original, advisor, search.request)
    except EditRefusedError as refusal:
        result = Enhancement("not_editable", str(refusal))
    return Proposal.of(search.ad, creative, result)
