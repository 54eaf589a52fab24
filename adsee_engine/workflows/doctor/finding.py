"""One thing that a check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "note", "fault"]  # with a note, AdSEE still works
    found: str
    mend: str | None = None
