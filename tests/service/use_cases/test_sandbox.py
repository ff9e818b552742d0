import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from catalog.errors import InvalidInput
from catalog.vocabulary import ignore_progress
from service.use_cases.sandbox import Crashed, Sandbox, Unforeseen
from tests.support.decoders import await_model, behave


@pytest.fixture
def run():
    with closing(Sandbox(niceness=1, stall_seconds=2)) as sandbox:
        yield lambda how, progress=ignore_progress: sandbox.run(behave, [how], progress)


def test_one_child_at_lower_priority_serves_every_job_that_ends_by_itself(run):
    pid, niceness = run("work")
    assert (pid != os.getpid(), niceness) == (True, min(os.nice(0) + 1, 19))
    with pytest.raises(InvalidInput, match="not a video"):
        run("refuse")
    with pytest.raises(Unforeseen, match="IndexError: frame 7"):
        run("raise")
    fractions = set()
    assert run("plod", fractions.add)[0] == pid  # for longer than a silent one may
    assert 0.5 in fractions


@pytest.mark.parametrize(
    ("how", "cause"), [("crash", r"crashed \(Killed\)"), ("hang", "no progress for 2 s")]
)
def test_child_is_replaced_after_a_crash_or_a_hang(run, how, cause):
    pid, _ = run("work")
    with pytest.raises(Crashed, match=cause):
        run(how)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert run("work")[0] != pid


def test_waiting_for_a_model_is_no_hang(tmp_path):
    with closing(Sandbox(niceness=0, stall_seconds=2)) as sandbox:
        sandbox.run(behave, ["work"], ignore_progress)
        (another_process := FileLock(tmp_path / ".lock", thread_local=False)).acquire()
        threading.Timer(3, another_process.release).start()

        assert sandbox.run(await_model, [tmp_path / "model"], ignore_progress) == "mine"


def test_cancelling_kills_a_child_that_does_not_listen(run):
    pid, _ = run("work")
    with pytest.raises(ZeroDivisionError):
        run("spin", lambda _: 1 / 0)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_killed_child_leaves_no_semaphore_to_warn_of():
    script = (
        "from service.use_cases.sandbox import Sandbox; from tests.support.decoders import behave;"
        "sandbox = Sandbox(0); sandbox.run(behave, ['lock'], float); sandbox.close()"
    )
    root = Path(__file__).parents[3]
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=root)
    assert (ended.returncode, ended.stderr) == (0, b"")
