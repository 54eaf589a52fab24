"""Run a command where there is only loopback, and count its attempts to reach anything else.

The counts are the kernel's own for the namespace, so they take in native code and every child
process. Names are looked up at a loopback port where nothing listens, so a lookup counts too.
"""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
RESOLVER = {"resolv.conf": "nameserver 127.0.0.1\n", "nsswitch.conf": "hosts: files dns\n"}
# Whatever would keep a library quiet, or carry its requests over loopback.
HUSHING = ("OFFLINE", "TELEMETRY", "DO_NOT_TRACK", "_PROXY")
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def can_isolate():
    trial = [*UNSHARE, "mount", "--bind", "/etc/resolv.conf", "/etc/resolv.conf"]
    return shutil.which("unshare") and not subprocess.run(trial, capture_output=True).returncode


def attempts_by(command, folder):
    """The counters that rose. The command must succeed."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not any(word in name.upper() for word in HUSHING)
    }
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    inside = [sys.executable, __file__, *map(str, command)]
    subprocess.run([*UNSHARE, *inside], cwd=folder, env=environment, check=True, timeout=900)
    return json.loads((folder / "attempts.json").read_text())


def _counters():
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    found = {
        names[0].rstrip(":") + name: value
        for names, values in zip(lines[::2], lines[1::2], strict=True)
        for name, value in zip(names[1:], values[1:], strict=True)
    }
    if (ipv6 := Path("/proc/net/snmp6")).exists():
        found |= dict(map(str.split, ipv6.read_text().splitlines()))
    watched = ("IpOutNoRoutes", "Ip6OutNoRoutes", "UdpNoPorts", "Udp6NoPorts")
    return {name: int(found[name]) for name in watched if int(found.get(name, 0))}


if __name__ == "__main__":
    import fcntl

    assert Path("/proc/net/route").read_text().count("\n") <= 1, "not in a namespace of its own"
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    for name, text in RESOLVER.items():
        if Path("/etc", name).exists():
            Path(name).write_text(text)
            subprocess.run(["mount", "--bind", name, f"/etc/{name}"], check=True)
    subprocess.run(sys.argv[1:], check=True)
    Path("attempts.json").write_text(json.dumps(_counters()))
