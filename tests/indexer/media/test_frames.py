from itertools import islice, pairwise

import numpy as np
import pytest

from indexer.media.damage import Damage
from indexer.media.frames import probe, read_frames
from tests.support.videos import BLUE, RED, hold, pan, tone, write_shots, write_video

SHORT_GROUPS = {"g": "12", "bf": "2"}
CODINGS = [
    ("mp4", "libx264"),
    ("mkv", "libx264"),
    ("ts", "libx264"),
    ("flv", "libx264"),
    ("avi", "libx264"),
    ("h264", "libx264"),
    ("avi", "mpeg4"),
    ("mpg", "mpeg2video"),
    ("ts", "mpeg2video"),
    ("mov", "mpeg4"),
]


def shown(path, start=0.0, count=None):
    frames = islice(read_frames(path, start, threads=1), count)
    return [(frame.time, frame.end, frame.picture(32).tobytes()) for frame in frames]


def assert_same_from_anywhere(path):
    whole = shown(path)
    assert all(a[0] < a[1] == b[0] for a, b in pairwise(whole))
    for index in [*range(1, len(whole), 7), len(whole) - 1]:
        time, end, _ = whole[index]
        for start in (time, (time + end) / 2):
            assert shown(path, start, 3) == whole[index : index + 3]
    assert shown(path, whole[-1][1]) == []
    return whole


@pytest.mark.parametrize(("suffix", "codec"), CODINGS)
def test_reading_from_a_time_gives_the_frames_of_the_whole_pass(tmp_path, suffix, codec):
    path = write_video(tmp_path / f"a.{suffix}", pan(1, 75), codec=codec, options=SHORT_GROUPS)
    whole = assert_same_from_anywhere(path)
    assert np.array([frame[0] for frame in whole]) - whole[0][0] == pytest.approx(
        np.arange(75) / 25
    )
    assert whole[0][0] < 0.1


def test_open_groups_are_read_from_far_enough_back(tmp_path):
    options = {"x264-params": "keyint=12:open-gop=1:bframes=3:b-adapt=0"}
    assert_same_from_anywhere(write_video(tmp_path / "a.mp4", pan(1, 75), options=options))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("offset", [0, 10])
def test_times_follow_timestamps_from_the_start(tmp_path, suffix, offset):
    times = np.array([0, 0.04, 0.5, 0.54, 3, 3.2, 9, 9.04])
    path = write_video(tmp_path / f"a.{suffix}", pan(1, 8), times=times + offset)
    assert [frame[0] for frame in assert_same_from_anywhere(path)] == pytest.approx(times)


def test_frames_that_an_edit_list_trims_are_not_shown(tmp_path):
    frames = hold(RED, 10) + hold(BLUE, 15)
    path = write_video(tmp_path / "a.mp4", frames, times=(np.arange(25) - 10) / 25)
    read = list(read_frames(path))
    assert (len(read), read[0].time) == (15, 0)
    assert read[0].picture()[0, 0].tolist() == pytest.approx(BLUE, abs=4)


def test_joined_recordings_run_on_and_may_change_size(tmp_path):
    parts = [
        write_video(tmp_path / f"{n}.ts", pan(n, 50, size=size), options=SHORT_GROUPS).read_bytes()
        for n, size in enumerate([(160, 120), (320, 180)])
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    whole = assert_same_from_anywhere(tmp_path / "joined.ts")
    assert [frame[0] for frame in whole] == pytest.approx(np.arange(100) / 25)
    assert next(read_frames(tmp_path / "joined.ts", 3)).picture().shape == (180, 320, 3)


def test_probe_tells_size_and_sound(tmp_path):
    info = probe(write_shots(tmp_path / "a.mp4", [RED], 2, sound=tone(2)))
    assert (info.width, info.height, info.has_sound) == (160, 120, True)
    assert info.stated_duration == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("name", "size", "frames", "end"),
    [
        ("av1.mp4", (1080, 720), 30, 1.0),
        ("fragmented.mp4", (1080, 720), 30, 1.07),
        ("hevc10.mp4", (200, 200), 30, 1.0),
        ("mpeg2.ts", (640, 426), 3, 0.11),
        ("mpeg4.avi", (960, 400), 96, 4.09),
        ("phone_rotated_hevc10.mov", (720, 1280), 4, 0.13),
        ("pixels_2to1.mp4", (1280, 360), 150, 5.0),
        ("start_10s.mp4", (1137, 640), 120, 4.0),
        ("subs_srt.mkv", (1080, 720), 30, 0.97),
        ("vp9_odd_size.webm", (161, 121), 30, 1.0),
        ("windows_media.asf", (160, 120), 153, 27.54),  # its sound outlasts its pictures
    ],
)
def test_real_files_are_read_whole(real_data, name, size, frames, end):
    path, damage = real_data / "formats" / name, Damage()
    ends = [frame.end for frame in read_frames(path, damage=damage)]
    assert (probe(path).width, probe(path).height) == size
    assert (len(ends), damage.describe()) == (frames, None)
    assert ends[-1] == pytest.approx(end, abs=0.01)


@pytest.mark.parametrize("threads", [1, 3])
def test_seeking_keeps_what_the_first_packet_says_of_the_encoder(real_data, threads):
    path = real_data / "general" / "cockatoo.mp4"
    sought = next(read_frames(path, 4, threads=threads))
    reached = next(frame for frame in read_frames(path) if frame.time == sought.time)
    assert (sought.picture(64) == reached.picture(64)).all()
