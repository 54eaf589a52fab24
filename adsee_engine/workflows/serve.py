"""Start the dashboard with its worker."""

import socket
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import platformdirs
from filelock import FileLock

from adsee_engine.errors import AdseeError, InputError
from adsee_engine.jobs.processes import start_module
from adsee_engine.jobs.worker import worker_running
from adsee_engine.workflows.sign_in import read_sign_in
from db.workspace import Workspace

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8501
START_SECONDS = 120
STANDARD_ERROR = 2  # in a notebook, sys.stderr is not a file


@dataclass(frozen=True)
class Dashboard:
    url: str
    process: Popen[bytes]

    def wait(self, *, open_browser: bool = False) -> None:
        """Serve until Ctrl-C."""
        if open_browser:
            webbrowser.open(self.url)
        with suppress(KeyboardInterrupt):
            while self.process.poll() is None:  # on Windows, Ctrl-C cannot break into wait()
                time.sleep(0.2)
            if code := self.process.returncode:
                raise AdseeError(f"The dashboard stopped with code {code}. See any message above.")


@contextmanager
def serve(
    workspace: Workspace,
    *,
    port: int | None = None,
    host: str = LOOPBACK,
    sign_in: Path | None = None,
) -> Iterator[Dashboard]:
    """The dashboard answers, and a worker runs jobs, for as long as the block lasts.

    With no port, 8501 is used, or any free port if that is taken.
    """
    if host not in (LOOPBACK, "localhost") and sign_in is None:
        raise InputError(
            f"Serving on {host} would open your ads to the network, so it needs sign-in. "
            "Add --sign-in FILE, as docs/reference/dashboard.md describes."
        )
    shared_url = read_sign_in(sign_in).url if sign_in else None
    with ExitStack() as running, ExitStack() as choosing:
        with suppress(OSError):  # two that start together could find the same port free
            lock = FileLock(platformdirs.user_cache_path("adsee") / "port.lock", START_SECONDS)
            choosing.enter_context(lock)
        port = _free_port(host, port)
        arguments = [str(workspace.folder), host, str(port), *([str(sign_in)] if sign_in else [])]
        process = running.enter_context(
            start_module("dashboard", *arguments, output=STANDARD_ERROR, log=STANDARD_ERROR)
        )
        running.callback(process.kill)
        running.enter_context(worker_running(workspace))
        _wait_until_listening(process, LOOPBACK if host == "0.0.0.0" else host, port)
        choosing.close()
        yield Dashboard(shared_url or f"http://{LOOPBACK}:{port}", process)


def _free_port(host: str, wanted: int | None) -> int:
    for port in (DEFAULT_PORT, 0) if wanted is None else (wanted,):
        try:
            with socket.create_server((host, port)) as probe:
                return probe.getsockname()[1]
        except OSError as error:
            reason = error.strerror
    raise InputError(f"Port {port} on {host} cannot be used: {reason}. Choose another with --port.")


def _wait_until_listening(process: Popen[bytes], host: str, port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((host, port), timeout=1):
            return
        time.sleep(0.1)
    raise AdseeError("The dashboard did not start. Its own message is above.")
