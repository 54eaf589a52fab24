"""Nested records as bytes: arrays in safetensors and the rest in JSON, so loading runs no code."""

import json
import pkgutil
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


def unpack(data: bytes, records: Iterable[str]) -> Any:
    """Raises ValueError if the bytes are damaged.

    Only the `records` are built, each named as "module:Class". Their fields are read in order, so
    stored files fix a record's name and the order of its fields.
    """
    by_name = {record.partition(":")[2]: record for record in records}

    def build(entry: dict[str, Any]) -> Any:
        # A dictionary that is keyed by a user's columns may have these keys too, but not as text.
        if isinstance(entry.get("record"), str):
            return pkgutil.resolve_name(by_name[entry["record"]])(*entry["fields"].values())
        return arrays[entry["array"]] if isinstance(entry.get("array"), str) else entry

    try:
        arrays = load(data)
        return json.loads(arrays["outline"].tobytes(), object_hook=build)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ValueError("not a packed record") from error
