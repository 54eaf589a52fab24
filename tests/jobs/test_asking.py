import os
import time
from functools import partial

import pytest

from adsee_engine.errors import AdseeError, InputError
from adsee_engine.jobs.asking import ask
from tests.samples import rows


def process_id(_workspace):
    print("A library's chatter, which must not get into the answer.", flush=True)
    return os.getpid()


def refuse(_workspace):
    raise InputError("Not this one.")


def crash(_workspace):
    os._exit(9)


def leave_a_mark(workspace, *, name, seconds=0):
    time.sleep(seconds)
    (workspace.folder / f"{name}.mark").touch()


def withdraw():
    raise KeyboardInterrupt


@pytest.fixture
def asked(workspace, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    return partial(ask, workspace, waiting=lambda: None)


def test_another_process_answers_and_the_database_is_not_written(workspace, asked):
    stamp = workspace.stamp
    assert asked(process_id) == asked(process_id) != os.getpid()
    assert (workspace.stamp, rows(workspace, "FROM jobs")) == (stamp, [])


def test_a_refusal_keeps_its_message_and_a_crash_costs_one_question(asked):
    first = asked(process_id)
    with pytest.raises(AdseeError, match="Not this one"):
        asked(refuse)
    assert asked(process_id) == first
    with pytest.raises(AdseeError, match="stopped before it answered"):
        asked(crash)
    assert asked(process_id) != first


def test_a_question_that_is_withdrawn_before_its_turn_is_never_asked(workspace, asked):
    for name, seconds in (("begun", 3), ("waiting", 0)):
        with pytest.raises(KeyboardInterrupt):
            asked(partial(leave_a_mark, name=name, seconds=seconds), waiting=withdraw)
    asked(partial(leave_a_mark, name="last"))
    assert {path.stem for path in workspace.folder.glob("*.mark")} == {"begun", "last"}
