"""A predictor as bytes: arrays in safetensors and the rest in JSON, so loading runs no code."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.features.record import extractors
from adsee_engine.prediction.autoint import AutoInt
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.paper_training import PaperAutoInt
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.ridge import Posterior, Ridge
from adsee_engine.settings import Settings

_RECORDS = {
    r.__name__: r for r in (Predictor, Design, Ensemble, Ridge, Posterior, AutoInt, PaperAutoInt)
}
_RETRAIN = "Run `adsee train` to make a new one."


def to_bytes(predictor: Predictor, settings: Settings) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def describe(value: Any) -> Any:
        if is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"record": type(value).__name__, "fields": parts}
        arrays[str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": str(len(arrays) - 1)}

    outline = json.dumps(
        {"features": extractors(settings), "predictor": predictor}, default=describe
    )
    return save(arrays | {"outline": np.frombuffer(outline.encode(), dtype=np.uint8)})


def from_bytes(data: bytes, settings: Settings) -> Predictor:
    def build(entry: dict[str, Any]) -> Any:
        if "record" in entry:
            return _RECORDS[entry["record"]](**entry["fields"])
        return arrays[entry["array"]] if "array" in entry else entry

    try:
        arrays = load(data)
        outline = arrays["outline"].tobytes()
        if json.loads(outline)["features"] == extractors(settings):
            return json.loads(outline, object_hook=build)["predictor"]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelUnavailableError(f"The trained model's file is damaged. {_RETRAIN}") from error
    raise ModelUnavailableError(f"This model was trained on other features. {_RETRAIN}")
