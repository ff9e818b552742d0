from io import BytesIO

import av
import numpy as np
import pytest

from catalog.errors import NotFound
from catalog.vocabulary import Span
from retrieval.media import hls
from retrieval.media.reel import Reel
from tests.support.numbered_video import DENIED_PITCH, PERMITTED_PITCH, loudness, numbered, play
from tests.support.videos import write_video


def segments(path, reel):
    return [hls.segment(path, reel, n) for n in range(len(hls.segment_windows(reel)))]


def test_stream_holds_all_that_is_permitted_and_nothing_else(source):
    reel = Reel(source.spans)
    parts = segments(source.path, reel)
    played = play(b"".join(parts))
    assert len(parts) == 3
    assert [n for part in parts for n in play(part).numbers] == source.numbers
    assert played.times - played.sound_times[0] == pytest.approx(source.play_times, abs=1e-4)
    assert np.diff(played.sound_times) == pytest.approx(1024 / 48_000, abs=1e-4)
    assert len(played.sound) / 48_000 == pytest.approx(reel.duration, abs=0.025)
    assert loudness(played.sound, DENIED_PITCH).max() < 0.01  # the tone itself is 0.5
    # The tone is unbroken where segments meet, at 2 s and 4 s.
    silent = (np.flatnonzero(loudness(played.sound, PERMITTED_PITCH) < 0.4) + 1) * 0.005
    assert (abs(silent[:, None] - [0, source.join, reel.duration]).min(axis=1) < 0.07).all()


def test_a_player_follows_the_playlist(plain_source, tmp_path):
    reel = Reel(plain_source.spans)
    for number, data in enumerate(segments(plain_source.path, reel)):
        (tmp_path / f"{number}.ts").write_bytes(data)
    (tmp_path / "a.m3u8").write_text(hls.playlist(reel, lambda number: f"{number}.ts"))
    assert play(tmp_path / "a.m3u8").numbers == plain_source.numbers
    with av.open(tmp_path / "a.m3u8") as container:
        assert container.duration / 1e6 == pytest.approx(reel.duration)
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]


def test_a_frame_that_stays_for_seconds_is_repeated_through_every_segment(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(3), times=[0, 5, 7])
    played = play(b"".join(segments(path, Reel([Span(0, 7)]))))
    assert played.numbers == [0] * 50 + [1] * 20
    assert np.diff(played.times) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("duration", "bounds"), [(0.04, [0.04]), (2.3, [2.3]), (8, [2, 4, 8]), (8.5, [2, 4, 8, 8.5])]
)
def test_segments_cover_the_reel_and_none_is_a_sliver(duration, bounds):
    assert [window.end for window in hls.segment_windows(Reel([Span(0, duration)]))] == bounds


@pytest.mark.parametrize("number", [-1, 3])
def test_a_segment_outside_the_playlist_does_not_exist(plain_source, number):
    with pytest.raises(NotFound):
        hls.segment(plain_source.path, Reel(plain_source.spans), number)


def test_continuity_counters_run_on_across_segments(plain_source):
    stream = b"".join(segments(plain_source.path, Reel(plain_source.spans)))
    packets = np.frombuffer(stream, np.uint8).reshape(-1, 188).astype(int)
    pids = (packets[:, 1] & 0x1F) << 8 | packets[:, 2]
    assert len(set(pids)) == 5
    for pid in set(pids):
        counters = packets[pids == pid, 3] & 0xF
        assert counters.tolist() == [n % 16 for n in range(len(counters))]
    with av.open(BytesIO(stream)) as container:
        assert not any(packet.is_corrupt for packet in container.demux())
