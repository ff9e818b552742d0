"""Real players cross every join of copied and encoded pieces: no hole, error, click or drift."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from queue import Queue
from threading import Thread
from urllib.parse import urlencode

import numpy as np
import pytest

from benchmarks.chromium import chromium, find_chromium
from catalog.vocabulary import Span
from retrieval.media.cuts import cut_list
from retrieval.media.hls import Rendition
from retrieval.media.reel import Reel
from tests.support.coded_videos import PYRAMID
from tests.support.firefox import find_firefox, firefox
from tests.support.numbered_video import (
    PERMITTED_PITCH,
    loudness,
    marked_sound,
    number_of,
    numbered,
)
from tests.support.serving_media import export, recording_of, unstored
from tests.support.videos import SIZE, write_video

ROOT = Path(__file__).parents[3]
# Frames. The pieces begin within a group and at its start, and end at and between exits.
RUNS = [(3, 47), (71, 138), (160, 193), (205, 250)]
SHOWN = [frame for run in RUNS for frame in range(*run)]
SPANS = [Span(first / 25, stop / 25) for first, stop in RUNS]
JOINS = np.cumsum([0, *(span.duration for span in SPANS)])
FILES = ["stream.m3u8", "export.mp4", "export.webm"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joins")
    sound = {"sound": marked_sound(10, SPANS, 44_100), "sound_rate": 44_100}
    path = write_video(folder / "a.mp4", numbered(250), options={"x264-params": PYRAMID}, **sound)
    recording, reel = recording_of(path), Reel(SPANS)
    kinds = "".join("c" if cut.copied else "e" for cut in cut_list(recording.pictures, reel))
    assert all(join in kinds for join in ("ce", "ec", "ee"))
    rendition = Rendition(recording, reel)
    for window in rendition.windows():
        (folder / f"{window.start}.ts").write_bytes(rendition.segment(window, unstored).data)
    (folder / "stream.m3u8").write_text(rendition.playlist(lambda window: f"{window.start}.ts"))
    for suffix in ("mp4", "mov", "mkv", "webm"):
        export(recording, reel, folder / f"export.{suffix}")
    return folder


def check_sound(samples):
    """The tone is whole but at the joins, where it fades, and they come on time."""
    assert len(samples) / 48_000 == pytest.approx(JOINS[-1], abs=0.05)
    quiet = (np.flatnonzero(loudness(samples, PERMITTED_PITCH) < 0.4) + 1) * 0.005
    assert abs(quiet[:, None] - JOINS).min(axis=1).max() < 0.11
    assert abs(quiet[:, None] - JOINS).min(axis=0).max() < 0.01
    assert abs(np.diff(samples)).max() < 0.06  # the tone itself moves by 0.029


def needs(program):
    if not program and os.environ.get("CI") != "true":
        pytest.skip("the player is not installed")
    return program


@pytest.mark.parametrize("name", [*FILES, "export.mov", "export.mkv"])
def test_ffmpeg(served, name):
    def decoded(*output):
        command = [needs(shutil.which("ffmpeg")), "-v", "warning", "-xerror", "-i", served / name]
        done = subprocess.run([*command, *output, "-"], capture_output=True, check=True)
        assert done.stderr == b""
        return done.stdout

    # At a constant rate, a frame that is early or late is dropped or repeated.
    raw = decoded("-vf", "fps=25", "-pix_fmt", "rgb24", "-f", "rawvideo")
    pictures = np.frombuffer(raw, np.uint8).reshape(-1, *SIZE[::-1], 3)
    assert [number_of(picture) for picture in pictures] == SHOWN
    check_sound(np.frombuffer(decoded("-ar", "48000", "-f", "f32le"), np.float32))


class Pages(SimpleHTTPRequestHandler):
    def do_POST(self):
        if self.path != "/report":
            return self.send_error(404)
        self.server.reports.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(204)
        return self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def in_chromium(address, _port, _folder):
    needs(find_chromium())
    with chromium() as browser:
        browser.new_page().goto(address)
        yield


def in_firefox(address, port, folder):
    needs(find_firefox())
    return firefox(folder, port, address)


@pytest.mark.parametrize("opened", [in_chromium, in_firefox])
def test_browsers(served, opened, tmp_path):
    shutil.copy(ROOT / "web/public/vendor/hls.js", served)
    shutil.copy(ROOT / "tests/support/join_player.js", served)
    (served / "index.html").write_text('<body><script type="module" src="join_player.js"></script>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=served)) as server:
        server.reports = Queue()
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/?{urlencode({'play': FILES}, True)}"
        try:
            with opened(address, server.server_port, tmp_path):
                results = server.reports.get(timeout=180)
        finally:
            server.shutdown()

    for name, played in zip(FILES, results, strict=True):
        assert (played["faults"], played.get("ranges")) == ([], 1), name
        assert played["duration"] == pytest.approx(JOINS[-1], abs=0.05), name
        times, numbers = np.array(played["frames"]).T
        assert set(numbers) <= set(SHOWN), name
        # A busy browser drops frames, and may show another by the time that one is read.
        # Drift would move all the frames of a piece.
        off = abs(np.searchsorted(SHOWN, numbers) / 25 - times)
        assert np.median(off) < 0.041, name
        for start, end in pairwise(JOINS):
            assert off[(start <= times) & (times < end)].min() < 0.021, name
        check_sound(np.array(played["sound"]))
