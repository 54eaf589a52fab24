"""Nested records as bytes: arrays in safetensors and the rest in JSON, so loading runs no code."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save


def pack(value: Any) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def describe(value: Any) -> Any:
        if is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"record": type(value).__name__, "fields": parts}
        arrays[str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": str(len(arrays) - 1)}

    outline = json.dumps(value, default=describe)
    return save(arrays | {"outline": np.frombuffer(outline.encode(), dtype=np.uint8)})


def unpack(data: bytes, records: Iterable[type]) -> Any:
    """Only `records` are built. Raises ValueError if the bytes are damaged."""
    by_name = {record.__name__: record for record in records}

    def build(entry: dict[str, Any]) -> Any:
        # A dictionary that is keyed by a user's columns may have these keys too, but not as text.
        if isinstance(entry.get("record"), str):
            return by_name[entry["record"]](**entry["fields"])
        return arrays[entry["array"]] if isinstance(entry.get("array"), str) else entry

    try:
        arrays = load(data)
        return json.loads(arrays["outline"].tobytes(), object_hook=build)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ValueError("not a packed record") from error
