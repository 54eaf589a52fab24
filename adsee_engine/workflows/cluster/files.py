"""A workspace's file as part of a task. Other machines cannot see the workspace."""

from dataclasses import dataclass, field
from typing import Any

from adsee_engine.creatives import Creative, decode
from db.files import FileStore


@dataclass(frozen=True)
class TaskFile:
    """It is read when it is needed, and its content goes along when it is sent."""

    digest: str
    source: FileStore | bytes = field(compare=False, repr=False)

    def read(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read(self.digest)

    def creative(self) -> Creative:
        return decode(self.read(), name=f"The stored file {self.digest[:12]}")

    def __reduce__(self) -> tuple[Any, ...]:
        return TaskFile, (self.digest, self.read())
