"""Child processes that never outlive their parent, however it ends."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import IO


def start_module(
    module: str, *arguments: str, log: IO[bytes] | int, defaults: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """`defaults` are environment variables that hold unless the user has set them."""
    # -P keeps the current folder off the import path, where a user's own db/ could shadow ours.
    command = [sys.executable, "-P", "-m", module, *arguments]
    environment = {**(defaults or {}), **os.environ}
    # In its own session, Ctrl-C reaches the parent alone, which then stops the child quietly.
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env=environment,
        start_new_session=True,
    )


def exit_with_parent() -> None:
    """For the child to call. Its standard input is a pipe, which closes when the parent is gone."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
