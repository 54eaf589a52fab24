"""How a job's batches collect a pool's results. A loop in this process stands in for Ray."""

import pickle
import socket
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.errors import AdseeError, InputError, ModelUnavailableError
from adsee_engine.prediction.clicks.fitting import loss_and_gradient
from adsee_engine.workflows import cluster
from adsee_engine.workflows.background import jobs
from adsee_engine.workflows.background.job_kinds import KINDS
from adsee_engine.workflows.cluster import sharing, window
from adsee_engine.workflows.cluster.files import TaskFile
from adsee_engine.workflows.cluster.gradient import shards
from tests.samples import rows
from tests.workflows.cluster_jobs import click_problem

state = {}


def shout(tasks):
    state["computed"] += tasks
    if "no model" in tasks:
        raise ModelUnavailableError("No model.")
    if "bad" in tasks:
        raise InputError("Bad.")
    return [task.upper() for task in tasks]


def handle(workspace, items, _options):
    results, device = state["work"].results(workspace, items, shout, list(items), list)
    return lambda _connection: state["saved"].extend(results) or device


class Pool:
    """Answers out of order, and drops a chunk that holds "fatal", as Ray does after its retries."""

    def __init__(self, function, chunks):
        state["pools"] += 1
        self.actor, self.chunks = window._Actor(pickle.dumps(function)), chunks

    def iter_batches(self, **_options):
        for number, tasks in reversed(list(enumerate(self.chunks))):
            if "fatal" not in map(pickle.loads, tasks):
                answer = self.actor({"number": number, "tasks": pickle.dumps(tasks)})
                yield pa.Table.from_pylist([answer])


@pytest.fixture
def run(workspace, monkeypatch):
    state.update(computed=[], saved=[], pools=0, work=sharing.SharedWork("features", 2, ahead=3))
    monkeypatch.setenv("ADSEE_RAY_ADDRESS", "a stand-in")
    monkeypatch.setattr(window, "capacity", lambda: cluster.Capacity(2, 0, 10**10))
    monkeypatch.setattr(window.Window, "_dataset", staticmethod(Pool))
    monkeypatch.setattr("pkgutil.resolve_name", lambda _name: handle)
    monkeypatch.setitem(KINDS, "features", replace(KINDS["features"], batch_size=3))
    return lambda *items: jobs.run_here(workspace, "features", items)


def test_one_pool_serves_several_batches_and_computes_each_item_once(run):
    assert run(*"abcdefgh").result == "Ray cluster (2 workers)"
    assert (state["saved"], sorted(state["computed"])) == ([*"ABCDEFGH"], [*"abcdefgh"])
    assert state["pools"] == 2


def test_a_small_job_is_done_here(run):
    assert "Ray" not in run(*"abc").result
    assert (state["saved"], state["pools"]) == ([*"ABC"], 0)


@pytest.mark.parametrize(("item", "reason"), [("bad", "Bad."), ("fatal", "stopped 3 times")])
def test_an_item_that_fails_or_kills_its_worker_fails_alone(run, workspace, item, reason):
    run("a", item, *"cdef")
    assert state["saved"] == [*"ACDEF"]
    [(failed, why)] = rows(workspace, "SELECT item, reason FROM job_items WHERE status = 'failed'")
    assert failed == item and reason in why


def test_a_worker_without_a_model_stops_the_job(run):
    with pytest.raises(AdseeError, match="No model"):
        run("no model", *"bcdef")
    assert (state["saved"], state["pools"]) == ([], 1)


def test_a_file_is_sent_as_its_content(workspace):
    file = TaskFile(workspace.files.put(b"pixels"), workspace.files)
    sent = pickle.dumps(file)
    workspace.files.path(file.digest).unlink()
    assert pickle.loads(sent).read() == b"pixels"
    assert str(workspace.folder).encode() not in sent


@pytest.mark.parametrize("address", ["local", "auto", "ray://head:10001", "head:port", ":6379"])
def test_only_the_address_of_a_running_cluster_is_taken(monkeypatch, address):
    monkeypatch.setenv("ADSEE_RAY_ADDRESS", address)
    with pytest.raises(cluster.ClusterUnavailableError, match="HOST:PORT"):
        cluster.connected()


def test_a_cluster_that_does_not_answer_is_named_at_once(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ADSEE_RAY_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(cluster.ClusterUnavailableError, match="No Ray cluster answers"):
            cluster.connected()


@settings(max_examples=5)
@given(st.integers(1, 9))
def test_shards_add_up_to_the_whole_log(count):
    design, weights = click_problem()
    parts = [np.append(*loss_and_gradient(shard, weights)) for shard in shards(design, count)]
    whole = np.append(*loss_and_gradient(design, weights))
    np.testing.assert_allclose(sum(parts), whole, rtol=1e-4, atol=0.01)
