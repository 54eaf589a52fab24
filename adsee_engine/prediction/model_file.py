"""A predictor as bytes, with the names of the features that it was trained on."""

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.features.record import extractors
from adsee_engine.prediction.autoint import AutoInt
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.paper_training import PaperAutoInt
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.record_file import pack, unpack
from adsee_engine.prediction.ridge import Posterior, Ridge
from adsee_engine.settings import Settings

_RECORDS = (Predictor, Design, Ensemble, Ridge, Posterior, AutoInt, PaperAutoInt)
_RETRAIN = "Run `adsee train` to make a new one."


def to_bytes(predictor: Predictor, settings: Settings) -> bytes:
    return pack({"features": extractors(settings), "predictor": predictor})


def from_bytes(data: bytes, settings: Settings) -> Predictor:
    try:
        stored = unpack(data, _RECORDS)
    except ValueError as error:
        raise ModelUnavailableError(
            f"The trained model's file is damaged, or is from an earlier AdSEE. {_RETRAIN}"
        ) from error
    if stored["features"] != extractors(settings):
        raise ModelUnavailableError(f"This model was trained on other features. {_RETRAIN}")
    return stored["predictor"]
