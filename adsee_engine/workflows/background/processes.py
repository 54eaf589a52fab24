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
    # In its own session, or group on Windows, the child gets no Ctrl-C. Its parent stops it.
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env=environment,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def exit_with_parent() -> None:
    """For the child to call. Its standard input is a pipe, which closes when the parent is gone."""
    # On Windows, a read that waits on standard input blocks whatever else touches that handle,
    # such as a library as it loads. So the pipe is moved out of the way.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
