from itertools import product

import av
import numpy as np
import pytest
from av.stream import Disposition

from indexer.media.frames import read_frames
from indexer.media.sound import read_sound
from tests.support.videos import RED, encode_sound, tone, write_shots

RATE = 8000
BEEP_AT_FOUR = np.concatenate([np.zeros(4 * 16_000), tone(1), np.zeros(16_000)])


def heard(path, **options):
    return np.concatenate(list(read_sound(path, RATE, **options)))


def onsets(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.2) / RATE
    return loud[np.diff(loud, prepend=-1) > 0.1].tolist()


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("start", [0, 3.5])
def test_sound_keeps_the_clock_of_the_frames(tmp_path, suffix, start):
    path = write_shots(tmp_path / f"a.{suffix}", [RED], 6, sound=BEEP_AT_FOUR)
    expected = next(read_frames(path)).time + 4 - start
    assert onsets(heard(path, start=start)) == pytest.approx([expected], abs=0.01)


def test_late_sound_is_preceded_by_silence(tmp_path):
    path = write_shots(tmp_path / "a.mkv", [RED], 3, sound=tone(1), sound_start=2)
    assert onsets(heard(path)) == pytest.approx([2], abs=0.01)


def test_blocks_are_bounded_mono_float32(tmp_path):
    path = write_shots(tmp_path / "a.mkv", [RED], 3, sound=tone(2.5), sound_codec="pcm_s16le")
    blocks = list(read_sound(path, RATE, block_seconds=1))
    assert [block.shape for block in blocks] == [(8000,), (8000,), (4000,)]
    assert blocks[0].dtype == np.float32
    assert blocks[1].max() == pytest.approx(0.5, abs=0.01)


def test_silent_video_yields_nothing(tmp_path):
    assert list(read_sound(write_shots(tmp_path / "a.mp4", [RED]), RATE)) == []


def test_default_track_is_the_one_heard(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as file:
        tracks = [file.add_stream("flac", rate=16_000, layout="mono") for _ in range(2)]
        tracks[1].disposition = Disposition.default.value
        file.mux(encode_sound(tracks[0], tone(1, 300)) + encode_sound(tracks[1], tone(1, 900)))
    assert np.abs(np.fft.rfft(heard(tmp_path / "a.mkv"), RATE)).argmax() == 900


def test_joined_recordings_stay_in_step_across_a_change_of_rate(tmp_path):
    parts = [
        write_shots(tmp_path / f"{rate}.ts", [RED], 6, sound=sound, sound_rate=rate).read_bytes()
        for rate, sound in ((16_000, BEEP_AT_FOUR), (32_000, BEEP_AT_FOUR.repeat(2)))
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    times = [frame.time for frame in read_frames(tmp_path / "joined.ts")]
    assert onsets(heard(tmp_path / "joined.ts")) == pytest.approx(
        [times[100], times[250]], abs=0.04
    )


def test_broken_stretch_is_silence_and_moves_nothing(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.05, 0.05, len(BEEP_AT_FOUR))
    options = {"container_options": {"movflags": "faststart"}, "sound": BEEP_AT_FOUR + noise}
    path = write_shots(tmp_path / "a.mp4", [RED], 6, **options)
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    path.write_bytes(content)
    samples = heard(path)
    assert onsets(samples)[-1] == pytest.approx(4, abs=0.01)
    assert np.mean(samples == 0) > 0.1


@pytest.mark.parametrize("start", [0, 4.25])
def test_resampled_sound_is_exact_to_the_sample_across_a_gap(tmp_path, start):
    click = np.zeros(3 * 48_000, "f4")
    click[120_000] = 1  # after 2.5 seconds
    with av.open(tmp_path / "a.mkv", "w") as file:
        track = file.add_stream("pcm_s16le", rate=48_000, layout="mono")
        for second, at in product((0, 3.5), range(0, len(click), 960)):
            frame = av.AudioFrame.from_ndarray(click[None, at : at + 960], "flt", "mono")
            frame.sample_rate, frame.pts = 48_000, round(second * 48_000) + at
            file.mux(track.encode(frame))
    samples = heard(tmp_path / "a.mkv", start=start)
    expected = [round((time - start) * RATE) for time in (2.5, 6) if time > start]
    assert np.flatnonzero(samples > samples.max() / 2).tolist() == expected
    assert len(samples) == (6.5 - start) * RATE
