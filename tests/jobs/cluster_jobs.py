"""What the cluster tests do, on a Ray cluster of their own. It is run as a module.

It must have its own network and process namespaces: see `test_cluster.py`.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from adsee_engine.jobs import queue
from adsee_engine.prediction.placement.design import HashedMatrix
from adsee_engine.prediction.placement.fitting import Penalties, fit
from adsee_engine.workflows import read_ads, train_placement
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.read_ads import ReadAds
from db.queries.features import ad_contents
from db.workspace import Workspace
from tests.prediction.placement.test_fitting import random_log, some_terms

ADDRESS = "127.0.0.1:6379"


def run_jobs(workspace, during=lambda kind: None):
    with workspace.read() as connection:
        ads = [ad.ad_id for ad in ad_contents(connection)]
    for work in (ReadAds(), Enhance(("smile",))):
        queue.run_here(workspace, work, ads, progress=lambda *_, w=work: during(w.kind))


def click_problem():
    log = random_log(["ad", "publisher", "user"], rows=3000)
    design = HashedMatrix.of(log, some_terms(log))
    return design, np.random.default_rng(0).normal(0, 0.1, len(design.buckets)).astype(np.float32)


def kill_one(title):
    """Kill a worker of this cluster, which is all that this namespace can see."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if title in path.read_bytes():
                os.kill(int(path.parent.name), signal.SIGKILL)
                return True
    return False


def main(folder):
    assert [name for _, name in socket.if_nameindex() if name != "lo"] == []
    assert (Path.home() / "ray_bootstrap_config.yaml").exists()
    options = "--head --node-ip-address=127.0.0.1 --port=6379 --include-dashboard=false"
    sizes = "--num-cpus=2 --num-gpus=0 --memory=5000000000 --object-store-memory=300000000"
    ray = Path(sys.executable).with_name("ray")
    for command in ("get-auth-token --generate", f"start {options} {sizes} --disable-usage-stats"):
        subprocess.run([ray, *command.split()], check=True, stdout=subprocess.DEVNULL)
    os.environ["ADSEE_RAY_ADDRESS"] = ADDRESS
    read_ads.AT_ONCE, killed = 1, {}

    def kill_once_begun(kind):
        def watch():
            while not kill_one(b"ray::_run_chunk"):  # in the middle of a chunk
                time.sleep(0.05)
            killed[kind] = True

        if kind not in killed:
            killed[kind] = False
            threading.Thread(target=watch, daemon=True).start()

    run_jobs(Workspace(folder / "shared"), kill_once_begun)

    train_placement.ROWS_A_SHARD = 1000
    design, weights = click_problem()
    objective = train_placement.summed_over_workers(design)
    before = objective(weights)
    killed["gradient"] = kill_one(b"ray::IDLE")
    np.save(folder / "sums.npy", [np.append(*sums) for sums in (before, objective(weights))])
    np.save(folder / "fitted.npy", fit(design, Penalties(), summing=lambda _: objective))
    (folder / "killed.json").write_text(json.dumps(killed))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
