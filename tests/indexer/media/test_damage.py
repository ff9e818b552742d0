import contextlib
import struct
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from indexer.media.damage import Damage
from indexer.media.frames import read_frames
from tests.support.videos import pan, tone, write_video

SUFFIXES = ["mp4", "mkv", "avi", "ts", "flv"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Six seconds in each container, as bytes."""
    folder = tmp_path_factory.mktemp("whole")
    return {
        suffix: write_video(
            folder / f"a.{suffix}",
            pan(1, 150, speed=3),
            options={"g": "10", "crf": "10"},
            container_options={"movflags": "faststart"} if suffix == "mp4" else {},
        ).read_bytes()
        for suffix in SUFFIXES
    }


def read(path, content):
    path.write_bytes(content)
    damage = Damage()
    return [(frame.time, frame.end) for frame in read_frames(path, damage=damage)], damage


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_whole_file_has_no_damage(tmp_path, whole, suffix):
    spans, damage = read(tmp_path / f"a.{suffix}", whole[suffix])
    assert (len(spans), damage.describe()) == (150, None)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("share", [0.3, 0.5, 0.77])
def test_cut_file_yields_its_start_and_says_where_it_ends(tmp_path, whole, suffix, share):
    content = whole[suffix]
    spans, damage = read(tmp_path / f"a.{suffix}", content[: int(len(content) * share) | 1])
    assert spans[-1][1] == pytest.approx(6 * share, abs=0.5)
    assert damage.cut_short_at == spans[-1][1]
    assert damage.describe().startswith(f"cut short at 0:00:0{int(spans[-1][1])}")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_lost_middle_is_reported_and_belongs_to_no_frame(tmp_path, whole, suffix):
    content = bytearray(whole[suffix])
    fifth = len(content) // 5
    content[2 * fifth : 3 * fifth] = bytes(fifth)
    spans, damage = read(tmp_path / f"a.{suffix}", content)
    assert not any(start <= 3 < end for start, end in spans)
    assert spans[-1][1] == pytest.approx(6)
    assert 2 < damage.first_fault < 3
    assert damage.describe().startswith("damaged")


@pytest.mark.parametrize("suffix", ["avi", "flv"])
def test_lost_middle_never_passes_as_whole(tmp_path, whole, suffix):
    content = bytearray(whole[suffix])
    fifth = len(content) // 5
    content[2 * fifth : 3 * fifth] = bytes(fifth)
    assert read(tmp_path / f"a.{suffix}", content)[1].describe()


def test_absurd_stated_duration_is_no_damage(tmp_path, whole):
    content = whole["mkv"].replace(struct.pack(">d", 6000), struct.pack(">d", 9e6), 1)
    assert content != whole["mkv"]
    spans, damage = read(tmp_path / "a.mkv", content)
    assert (spans[-1][1], damage.describe()) == (6, None)


@pytest.mark.parametrize("sound", [None, tone(20)])
def test_pause_between_frames_is_no_damage(tmp_path, sound):
    path = write_video(tmp_path / "a.mkv", pan(1, 4), times=[0, 0.04, 12, 19], sound=sound)
    spans, damage = read(path, path.read_bytes())
    assert (spans[1], damage.describe()) == ((0.04, 12), None)


@settings(max_examples=40)
@given(suffix=st.sampled_from(SUFFIXES), seed=st.integers(0, 999), faults=st.integers(1, 200))
def test_any_corruption_gives_rising_times_or_a_refusal(tmp_path, whole, suffix, seed, faults):
    content, random = np.frombuffer(whole[suffix], np.uint8).copy(), np.random.default_rng(seed)
    content[random.integers(len(content), size=faults)] = random.integers(256, size=faults)
    with contextlib.suppress(InvalidInput):
        spans, _ = read(tmp_path / f"a.{suffix}", content.tobytes())
        assert all(0 <= a[0] < a[1] <= b[0] for a, b in pairwise(spans))
