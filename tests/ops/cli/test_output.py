import os
import subprocess
import sys

import pytest

from ops.cli.output import counting_seconds, print_table, printable


@pytest.mark.parametrize(
    "text", ["9.41\u202fAM.mov", "\u0645\u06cc\u200c\u0631\u0648\u0645", "\u624b\u3000\u8853"]
)
def test_the_spaces_and_joiners_of_ordinary_text_are_printed(text):
    assert printable(text) == text


@pytest.mark.parametrize("character", ["\x1b", "\x9b", "\r", "\n", "\u2028", "\u202e", "\udce9"])
def test_what_a_terminal_would_obey_is_not(character):
    assert printable(f"a{character}b") == "a\N{REPLACEMENT CHARACTER}b"


def test_a_pipe_gets_each_row_whole_on_one_line_with_tabs(capsys):
    print_table(("name", "note", "shots"), [("a\tb", "", 2), ("long " * 500, "x", 3)])

    assert [line.split("\t") for line in capsys.readouterr().out.splitlines()] == [
        ["name", "note", "shots"],
        ["a\N{REPLACEMENT CHARACTER}b", "", "2"],
        ["long " * 500, "x", "3"],
    ]


def test_a_terminal_gets_columns_that_allow_for_wide_characters(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)

    print_table(("name", "shots"), [("手術室", 2), ("a", 30)])

    lines = capsys.readouterr().out.splitlines()
    assert lines == ["name    shots", "──────  ─────", "手術室  2", "a       30"]


@pytest.mark.parametrize("lines", [1, 100_000])
def test_a_closed_pipe_ends_a_command_quietly(lines):
    program = f"""
from ops.cli.main import app, main
app.command("say")(lambda: print("row\\n" * {lines}))
main()
"""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        command = [sys.executable, "-E", "-c", program, "say"]  # -E, so that output is buffered
        ended = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)

    assert (ended.returncode, ended.stderr) == (1, b"")


def test_a_terminal_counts_the_seconds_of_a_wait_and_is_left_clear(monkeypatch):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb") as shown, os.fdopen(terminal, "w") as stderr:
        monkeypatch.setattr("ops.cli.output._SECOND", 0.01)
        monkeypatch.setattr(sys, "stderr", stderr)
        with counting_seconds():
            assert shown.read(16) == b"   1 s \r   2 s \r"
        print(file=stderr, flush=True)

        assert shown.readline().endswith(b"       \r\r\n")
