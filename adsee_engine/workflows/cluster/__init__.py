"""Work on a Ray cluster, when ADSEE_RAY_ADDRESS names one. AdSEE never starts a cluster itself."""

import functools
import logging
import os
import socket
import warnings
from dataclasses import dataclass
from typing import Any

from adsee_engine.errors import ModelUnavailableError

_PATIENCE_SECONDS = 5


class ClusterUnavailableError(ModelUnavailableError):
    """As with a missing model, every item would fail alike, so the job stops at once."""


@dataclass(frozen=True)
class Capacity:
    cores: int
    gpus: int
    memory: int  # bytes


def address() -> str | None:
    return os.environ.get("ADSEE_RAY_ADDRESS", "").strip() or None


def connected() -> Any:
    """The `ray` module, joined to the cluster."""
    named = address() or ""
    host, _, port = named.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise ClusterUnavailableError(
            f'ADSEE_RAY_ADDRESS is "{named}". Give the head node as HOST:PORT, or unset it.'
        )
    try:  # Ray itself would keep trying for many minutes
        socket.create_connection((host.strip("[]"), int(port)), _PATIENCE_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ClusterUnavailableError(
            f"No Ray cluster answers at {named}. Start it, or unset ADSEE_RAY_ADDRESS."
        ) from error
    return _joined(named)


def capacity() -> Capacity:
    resources = connected().cluster_resources()
    found = Capacity(*(int(resources.get(name, 0)) for name in ("CPU", "GPU", "memory")))
    if not found.cores:
        raise ClusterUnavailableError(f"The Ray cluster at {address()} has no workers. Add one.")
    return found


@functools.cache
def _joined(named: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise ClusterUnavailableError(
            "ADSEE_RAY_ADDRESS is set, but Ray is not installed. Install AdSEE's `ray` extra."
        ) from error
    # Whatever `log_to_driver` says, Ray reports a lost worker on standard output, which is for
    # results alone. Its own logs keep the report.
    ray._private.worker._worker_logs_enabled = False
    warnings.filterwarnings("ignore", "`ray_remote_args`")  # no named option limits retries yet
    try:
        ray.init(address=named, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise ClusterUnavailableError(
            f"The Ray cluster at {named} could not be joined: {error}"
        ) from error
    return ray
