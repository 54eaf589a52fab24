"""The device that runs the torch networks."""

import functools
import os

import torch

from adsee_engine.errors import InputError


@functools.cache
def device() -> torch.device:
    """A CUDA GPU when there is one, else the CPU. ADSEE_DEVICE overrides the choice."""
    name = os.environ.get("ADSEE_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.device(name)
    except RuntimeError as error:
        raise InputError(f"ADSEE_DEVICE is {name!r}; use cpu, cuda or cuda:N.") from error
