"""Which tracks and channels are heard, in mining and in playback."""

import shutil
import subprocess

import numpy as np
import pytest
from av.stream import Disposition

from catalog.vocabulary import Span
from indexer.media.sound import read_sound
from retrieval.media.recording import form_of
from retrieval.media.reel import Reel
from retrieval.media.sound import RATE, reel_sound
from tests.support.videos import tone, write_tracks

VOICE, OTHER, SILENCE = tone(1, 500, RATE), tone(1, 900, RATE), np.zeros(RATE, "f4")


def levels(samples):
    """Of VOICE and OTHER, each 0.5 at the source."""
    spectrum = abs(np.fft.rfft(samples[RATE // 4 :][: RATE // 2])) / (RATE / 4)
    return spectrum[[250, 450]].tolist()


def mined(path):
    return levels(np.concatenate(list(read_sound(path, RATE))))


def played(path):
    blocks = reel_sound(path, Reel([Span(0, 1)]), 0, RATE, form_of(path).channels)
    return np.max([levels(channel) for channel in np.hstack(list(blocks))], axis=0).tolist()


@pytest.mark.parametrize(
    ("name", "flag"),
    [("a.ts", "visual_impaired"), ("a.mkv", "visual_impaired"), ("a.mkv", "comment")],
)
def test_a_description_or_commentary_gives_way_to_the_programme(tmp_path, name, flag):
    def mark(streams):
        streams[0].disposition = (Disposition[flag] | Disposition.default).value
        for stream in streams:
            stream.metadata["language"] = "eng"

    path = write_tracks(tmp_path / name, [OTHER, VOICE], codec="mp2", prepare=mark)
    assert mined(path) + played(path) == pytest.approx([0.5, 0, 0.5, 0], abs=0.03)


@pytest.mark.parametrize("name", ["a.mxf", "a.mov", "a.mkv"])
@pytest.mark.parametrize(("count", "used"), [(2, 1), (4, 2), (4, 3)])
def test_a_microphone_on_any_mono_track_is_heard(tmp_path, name, count, used):
    path = write_tracks(tmp_path / name, [VOICE if n == used else SILENCE for n in range(count)])
    assert mined(path) + played(path) == pytest.approx([0.5, 0, 0.5, 0], abs=0.01)


def test_every_mono_track_is_silenced_beside_permitted_time(tmp_path):
    outside = np.where(abs(np.arange(RATE) / RATE - 0.5) < 0.1, 0, VOICE)
    path = write_tracks(tmp_path / "a.mov", [outside] * 4)
    reel = Reel([Span(0.401, 0.6)])
    assert not np.hstack(list(reel_sound(path, reel, 0, RATE, 2))).any()


def test_a_track_in_another_language_is_not_mixed_in(tmp_path):
    def mark(streams):
        streams[0].metadata["language"], streams[1].metadata["language"] = "eng", "fra"

    path = write_tracks(tmp_path / "a.mkv", [VOICE, OTHER], prepare=mark)
    assert mined(path) + played(path) == pytest.approx([0.5, 0, 0.5, 0], abs=0.01)


def test_channels_of_opposite_polarity_do_not_cancel(tmp_path):
    stereo = write_tracks(tmp_path / "a.mp4", [[VOICE, -VOICE]], codec="aac", layout="stereo")
    pair = write_tracks(tmp_path / "a.mxf", [VOICE, -VOICE])
    for path in (stereo, pair):
        assert mined(path) + played(path) == pytest.approx([0.5, 0, 0.5, 0], abs=0.03)


@pytest.mark.parametrize(
    ("name", "codec", "layout", "count", "used"),
    [
        ("a.ts", "ac3", "5.1(side)", 6, 2),
        ("a.mkv", "pcm_s16le", "5.1", 6, 3),  # Matroska keeps no layout
        ("a.mkv", "pcm_s16le", "7.1", 8, 3),
        ("a.mkv", "pcm_s16le", "hexadecagonal", 16, 11),
    ],
)
def test_one_used_channel_among_many_is_heard(tmp_path, name, codec, layout, count, used):
    channels = [VOICE if n == used else SILENCE for n in range(count)]
    path = write_tracks(tmp_path / name, [channels], codec=codec, layout=layout)
    assert mined(path) == pytest.approx([0.5, 0], abs=0.03)
    assert played(path)[0] > 0.3


def test_the_sound_of_another_programme_in_a_broadcast_is_not_heard(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("only ffmpeg's command can write several programmes")
    sources = "sine=900:d=1", "testsrc=d=1:s=64x48", "sine=500:d=1"
    command = [
        *(
            "ffmpeg",
            "-v",
            "error",
            *(word for one in sources for word in ("-f", "lavfi", "-i", one)),
        ),
        *("-map", "0", "-map", "1", "-map", "2", "-af", "volume=4"),
        *("-program", "st=0", "-program", "st=1:st=2", tmp_path / "a.ts"),
    ]
    subprocess.run(command, check=True)

    for levels_in in (mined, played):
        assert levels_in(tmp_path / "a.ts") == pytest.approx([0.5, 0], abs=0.1)
