"""Comparisons of models. Each is the result of its job."""

import json
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from db.schema.jobs import jobs


def result_so_far(connection: sa.Connection, options: Mapping[str, Any]) -> dict[str, Any]:
    """Of the comparison with these options, which hold an id of its own."""
    wanted = (jobs.c.kind == "compare", jobs.c.options == json.dumps(dict(options)))
    return json.loads(connection.scalar(sa.select(jobs.c.result).where(*wanted)) or "{}")


def newest_with_results(connection: sa.Connection) -> int | None:
    """Its job's id."""
    wanted = (jobs.c.kind == "compare", jobs.c.result.is_not(None))
    return connection.scalar(sa.select(sa.func.max(jobs.c.id)).where(*wanted))
