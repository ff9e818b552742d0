"""The product as a newcomer meets it: real processes and real clips."""

import json
import subprocess
from dataclasses import replace

import pytest
from PIL import Image

from catalog.settings import Settings
from indexer.media.frames import read_frames
from ops.bench.server_process import ServerProcess, command, environment
from ops.first_admin import password_file
from shotbase import Client
from tests.support.samples import SAMPLES


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return replace(Settings.from_environment(), data=tmp_path_factory.mktemp("my library"))


def shotbase(settings, *arguments):
    return subprocess.run(
        command(*arguments), env=environment(settings), capture_output=True, text=True
    )


def document(settings, *arguments):
    finished = shotbase(settings, *arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


@pytest.fixture(scope="module")
def ingested(settings, tmp_path_factory):
    broken = tmp_path_factory.mktemp("inbox") / "notes.mp4"
    broken.write_text("not a video")
    clips = SAMPLES / "bikes.mp4", broken, SAMPLES / "carphone_pristine.mp4"
    return shotbase(settings, "ingest", *clips, "--no-words")


@pytest.fixture(scope="module")
def serving(settings, ingested):
    with ServerProcess(settings, "--no-worker") as server:
        yield server


def test_a_bad_file_gets_one_line_and_the_rest_of_the_batch_is_ready(settings, ingested):
    videos = document(settings, "videos")["videos"]

    assert ingested.returncode == 1
    [complaint] = [line for line in ingested.stderr.splitlines() if "notes.mp4" in line]
    assert "not a video" in complaint
    assert [(video["name"], video["state"]) for video in videos] == [
        ("bikes.mp4", "ready"),
        ("carphone_pristine.mp4", "ready"),
    ]


@pytest.mark.parametrize("clip", ["bikes.mp4", "carphone_pristine.mp4"])
def test_a_resized_frame_finds_its_clip(settings, serving, tmp_path, clip):
    frame = next(read_frames(SAMPLES / clip, 2.0))
    Image.fromarray(frame.picture(150)).save(tmp_path / "frame.jpg")

    hits = document(settings, "search", "--image", tmp_path / "frame.jpg")["hits"]

    assert hits[0]["video"] == clip


def test_the_first_password_lets_the_client_in(settings, serving):
    password = password_file(settings.data).read_text().strip()

    with Client(serving.address) as client:
        client.login("admin", password)
        assert client.search("a man in a car")[0].video == "carphone_pristine.mp4"


def test_an_export_never_overwrites_a_video_of_the_library(settings, serving, tmp_path):
    original = (SAMPLES / "bikes.mp4").read_bytes()
    (tmp_path / "bikes.mp4").write_bytes(original)

    finished = shotbase(settings, "export", "bikes.mp4", "-o", tmp_path / "bikes.mp4")

    assert (finished.returncode, "never changed" in finished.stderr) == (1, True)
    assert (tmp_path / "bikes.mp4").read_bytes() == original
