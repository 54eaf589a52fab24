"""A click model as bytes."""

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.prediction.binning import Bins
from adsee_engine.prediction.clicks.fitting import Weights
from adsee_engine.prediction.clicks.log import ClickLog, Field
from adsee_engine.prediction.clicks.model import ClickModel
from adsee_engine.prediction.clicks.pictures import PictureTerms
from adsee_engine.prediction.mixture import Mixture
from adsee_engine.prediction.record_file import pack, unpack

_RECORDS = (ClickModel, Weights, PictureTerms, Bins, Mixture, ClickLog, Field)
_RETRAIN = "Run `adsee clicks train` to make a new one."


def to_bytes(model: ClickModel, extractor: str) -> bytes:
    """`extractor` names the version of the multimedia features."""
    return pack([extractor, model])


def from_bytes(data: bytes, extractor: str) -> ClickModel:
    try:
        trained_on, model = unpack(data, _RECORDS)
    except ValueError as error:
        raise ModelUnavailableError(f"The click model's file is damaged. {_RETRAIN}") from error
    if model.terms and trained_on != extractor:
        raise ModelUnavailableError(f"The click model was trained on other features. {_RETRAIN}")
    return model
