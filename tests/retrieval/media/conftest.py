from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from catalog.vocabulary import Span
from tests.support.numbered_video import marked_sound, numbered
from tests.support.videos import write_video

COUNT = 225
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=40:scenecut=0:open-gop=1"}
STEADY = np.arange(COUNT) * 0.04
VARIABLE = np.append(0, np.cumsum(np.resize([0.02, 0.05, 0.01, 0.04, 0.08], COUNT - 1)))

PERMITTED = [(0, 45), (91, COUNT - 3)]  # frames
SHOWN = [frame for run in PERMITTED for frame in range(*run)]

LATE = {"container_options": {"output_ts_offset": "10"}}
KINDS = {
    "b_frames.mp4": {"rate": 48_000},
    "variable.mp4": {"times": VARIABLE, "rate": 44_100},
    "variable.mkv": {"times": VARIABLE, "rate": 48_000, "sound_codec": "flac"},
    "late_start.mkv": {**LATE, "rate": 32_000, "sound_codec": "pcm_s16le"},
    "late_start.ts": {**LATE, "rate": 48_000, "sound_codec": "mp2", "codec": "mpeg2video"},
}


class Source(NamedTuple):
    path: Path
    spans: list
    numbers: list  # of the permitted frames
    play_times: np.ndarray  # of the same
    join: float  # the play time at which the denied shot is left out


@pytest.fixture(scope="session")
def make_source(tmp_path_factory):
    @cache
    def make(name):
        return _write(tmp_path_factory.mktemp("source") / name, **KINDS[name])

    return make


@pytest.fixture(params=KINDS)
def source(request, make_source):
    return make_source(request.param)


@pytest.fixture
def plain_source(make_source):
    return make_source("b_frames.mp4")


def _write(path, *, rate, times=STEADY, codec="libx264", **options):
    spans = [Span(float(times[first]), float(times[stop])) for first, stop in PERMITTED]
    # An encoder's delay would start this file before its first frame; here sound starts after it.
    lead = 0.05 if codec == "mpeg2video" else 0.0
    write_video(
        path,
        numbered(COUNT),
        times=None if times is STEADY else times,
        sound=marked_sound(times[-1], spans, rate)[round(lead * rate) :],
        sound_rate=rate,
        sound_start=lead,
        codec=codec,
        options=B_FRAMES if codec == "libx264" else {"bf": "2"},
        **options,
    )
    play_times = np.append(0, np.cumsum(np.diff(times)[SHOWN]))[:-1]
    return Source(path, spans, SHOWN, play_times, times[PERMITTED[0][1]])
