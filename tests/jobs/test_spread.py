"""The one map, without a cluster. test_cluster.py runs it on a real one."""

import pickle
import socket

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.jobs import spread
from adsee_engine.jobs.spread import TaskFile, map_over
from adsee_engine.prediction.placement.fitting import loss_and_gradient, shards
from tests.jobs.cluster_jobs import click_problem


def shout(tasks):
    if "no model" in tasks:
        raise ModelUnavailableError("No model.")
    if "bad" in tasks:
        raise InputError("Bad.")
    return [{"a": "A", "b": "B"}[task] for task in tasks]


@given(st.lists(st.sampled_from(["a", "b", "bad", "bug"])), st.integers(1, 5))
def test_each_task_gets_its_own_result_or_error_however_they_are_chunked(tasks, chunk):
    expected = {"a": "A", "b": "B", "bad": "Bad.", "bug": "Unexpected KeyError: 'bug'"}
    assert [*map(str, map_over(shout, tasks, chunk=chunk))] == [expected[task] for task in tasks]


def test_a_missing_model_stops_the_map():
    with pytest.raises(ModelUnavailableError):
        map_over(shout, ["a", "no model", "b"])


def test_a_file_is_sent_as_its_content(workspace):
    file = TaskFile(workspace.files.put(b"pixels"), workspace.files)
    sent = pickle.dumps(file)
    workspace.files.path(file.digest).unlink()
    assert pickle.loads(sent).read() == b"pixels"
    assert str(workspace.folder).encode() not in sent


@pytest.mark.parametrize("address", ["local", "auto", "ray://head:10001", "head:port", ":6379"])
def test_only_the_address_of_a_running_cluster_is_taken(monkeypatch, address):
    monkeypatch.setenv("ADSEE_RAY_ADDRESS", address)
    with pytest.raises(spread.ClusterUnavailableError, match="HOST:PORT"):
        spread.connected()


def test_a_cluster_that_does_not_answer_is_named_at_once(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ADSEE_RAY_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(spread.ClusterUnavailableError, match="No Ray cluster answers"):
            spread.connected()


@settings(max_examples=5)
@given(st.integers(1, 9))
def test_shards_add_up_to_the_whole_log(count):
    design, weights = click_problem()
    parts = [np.append(*loss_and_gradient(shard, weights)) for shard in shards(design, count)]
    whole = np.append(*loss_and_gradient(design, weights))
    np.testing.assert_allclose(sum(parts), whole, rtol=1e-4, atol=0.01)
