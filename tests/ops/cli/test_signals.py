import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal
from ops.cli.main import app, main

@app.command()
def work(number: int):
    try:
        signal.raise_signal(number)
        print("went on")
    finally:
        print("tidied")

signal.signal(signal.SIGHUP, signal.{hangup})
main()
"""


@pytest.mark.parametrize(
    ("number", "hangup", "outcome"),
    [
        (signal.SIGTERM, "SIG_DFL", (143, "tidied\n")),
        (signal.SIGHUP, "SIG_DFL", (129, "tidied\n")),
        (signal.SIGHUP, "SIG_IGN", (0, "went on\ntidied\n")),
    ],
)
def test_a_command_that_is_ended_tidies_up_and_nohup_holds(number, hangup, outcome):
    command = [sys.executable, "-c", PROGRAM.format(hangup=hangup), "work", str(int(number))]

    ended = subprocess.run(command, capture_output=True, text=True)

    assert (ended.returncode, ended.stdout) == outcome
