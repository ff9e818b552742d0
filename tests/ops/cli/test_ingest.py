import json
import os
import signal
import subprocess
from dataclasses import replace
from functools import partial

import pytest
from typer.testing import CliRunner

from catalog.errors import InvalidInput
from catalog.settings import Settings
from ops.bench.server_process import command, environment
from ops.cli import batches
from ops.cli.main import app
from ops.wiring import open_library
from service.store.videos import load_videos
from service.worker import stages
from tests.support.jobs import InProcess, clip, eventually, jobs_of


def start(settings, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run that was started in the background passes on that interrupts are ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(
        command(*arguments), env=environment(settings), preexec_fn=heed, **pipes
    )


def settings_in(folder):
    return replace(Settings.from_environment(), data=folder / "data", database_url=None)


@pytest.mark.usefixtures("encoder")
def test_two_commands_at_once_mine_each_file_once_and_name_the_bad_ones(tmp_path):
    settings, folder = settings_in(tmp_path), tmp_path / "videos"
    clip(folder / "a.mp4", 1)
    clip(folder / os.fsdecode(b"z\xe9.mp4"), 2, 3)
    (folder / "bad.mp4").write_text("not a video")
    for junk in ("notes.docx", "a.mp4.part", "@eaDir/a.mp4/preview.mp4"):
        (folder / junk).parent.mkdir(parents=True, exist_ok=True)
        (folder / junk).write_text("not a video")
    first = start(settings, "ingest", folder, tmp_path / "missing.mp4", "--json")
    second = start(settings, "ingest", folder / "a.mp4", "--json", "--channel", "Arte")
    (output, lines), (other_output, _) = first.communicate(), second.communicate()

    assert (first.returncode, second.returncode) == (1, 0)
    assert [line for line in lines.splitlines() if not line.startswith(("a.mp4: ", "z"))] == [
        "error: bad.mp4: not a video in any supported format",
        "error: missing.mp4: No such file or directory",
        "2 jobs failed. All else is searchable.",
    ]
    videos = json.loads(output)["videos"] + json.loads(other_output)["videos"]
    assert sorted(video["shots"] for video in videos if video["is_new"]) == [1, 2]
    with open_library(settings) as library, library.engine.connect() as connection:
        channels = {v.name: v.metadata.channel for v in load_videos(connection).values()}
    assert channels == {"a.mp4": "Arte", "z\N{REPLACEMENT CHARACTER}.mp4": ""}


@pytest.mark.usefixtures("commands_open_library")
def test_words_that_fail_are_a_failure_though_the_video_stays(tmp_path, monkeypatch):
    def unreadable(*_):
        raise InvalidInput("its sound cannot be read")

    monkeypatch.setattr(stages, "mine_words", unreadable)
    monkeypatch.setattr(batches, "Sandbox", InProcess)

    result = CliRunner().invoke(app, ["ingest", str(clip(tmp_path / "a.mp4", 1)), "--json"])

    report = json.loads(result.stdout)
    assert (result.exit_code, [video["name"] for video in report["videos"]]) == (1, ["a.mp4"])
    assert report["failures"] == [
        {"name": "a.mp4", "stage": "words", "error": "its sound cannot be read"}
    ]


def test_interrupt_cancels_what_is_left(tmp_path):
    settings = settings_in(tmp_path)
    with open_library(settings) as library:
        process = start(settings, "ingest", clip(tmp_path / "a.mp4", *range(20)))
        eventually(lambda: [job for job in jobs_of(library) if job.state == "running"])
        process.send_signal(signal.SIGINT)
        process.communicate()
        assert (process.returncode, [job.state for job in jobs_of(library)]) == (130, ["cancelled"])
