from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from time import sleep

import av
import numpy as np
import pytest

from catalog.errors import NotFound
from catalog.vocabulary import Span
from retrieval.media import hls
from retrieval.media.reel import Reel
from tests.support.numbered_video import DENIED_PITCH, PERMITTED_PITCH, loudness, numbered, play
from tests.support.serving_media import recording_of, segments, unstored
from tests.support.videos import write_video


def test_stream_holds_all_that_is_permitted_and_nothing_else(source):
    reel = Reel(source.spans)
    parts = segments(source.path, reel)
    played = play(b"".join(parts))
    assert len(parts) >= 3
    assert [n for part in parts for n in play(part).numbers] == source.numbers
    assert played.times - played.sound_times[0] == pytest.approx(source.play_times, abs=1e-4)
    rate = 44_100 if source.path.name == "variable.mp4" else 48_000  # its sound is copied
    assert np.diff(played.sound_times) == pytest.approx(1024 / rate, abs=1e-4)
    assert len(played.sound) / 48_000 == pytest.approx(reel.duration, abs=0.025)
    assert loudness(played.sound, DENIED_PITCH).max() < 0.01  # the tone itself is 0.5
    # The tone is unbroken where segments meet.
    silent = (np.flatnonzero(loudness(played.sound, PERMITTED_PITCH) < 0.4) + 1) * 0.005
    assert (abs(silent[:, None] - [0, source.join, reel.duration]).min(axis=1) < 0.07).all()


def test_a_player_follows_the_playlist(plain_source, tmp_path):
    reel = Reel(plain_source.spans)
    rendition = hls.Rendition(recording_of(plain_source.path), reel)
    for window in rendition.windows():
        (tmp_path / f"{window.start}.ts").write_bytes(rendition.segment(window, unstored).data)
    (tmp_path / "a.m3u8").write_text(rendition.playlist(lambda window: f"{window.start}.ts"))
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
    ("duration", "bounds"), [(0.04, [0.04]), (2.3, [2.3]), (6, [2, 4, 6]), (6.5, [2, 4, 6, 6.5])]
)
def test_segments_cover_the_reel_and_none_is_a_sliver(make_source, duration, bounds):
    rendition = hls.Rendition(
        recording_of(make_source("late_start.ts").path), Reel([Span(0, duration)])
    )
    assert [window.end for window in rendition.windows()] == bounds


def test_the_segments_just_after_a_gap_are_short(tmp_path):
    coding = {"x264-params": "keyint=200:scenecut=0"}
    path = write_video(tmp_path / "a.mp4", [*numbered(1, (64, 48))] * 400, options=coding)
    rendition = hls.Rendition(recording_of(path), Reel([Span(0, 2), Span(3, 16)]))
    assert [window.end for window in rendition.windows()] == [2, 2.5, 3, 3.5, 4, 6, 15]


def test_a_long_run_of_tiny_pieces_is_not_one_overlong_segment(plain_source):
    reel = Reel([Span(n / 2, n / 2 + 0.3) for n in range(200)])
    windows = hls.Rendition(recording_of(plain_source.path), reel).windows()
    assert max(window.duration for window in windows) < hls.LONGEST_GROUP + 1


@pytest.mark.parametrize("window", [(-1, 1), (2, 2), (3, 2), (59, 61), (0, 30), (1.001, 1.002)])
def test_a_segment_outside_the_reel_or_of_any_length_does_not_exist(plain_source, window):
    rendition = hls.Rendition(recording_of(plain_source.path), Reel([Span(0, 60)]))
    with pytest.raises(NotFound):
        rendition.segment(Span(*window), unstored)


def test_continuity_counters_run_on_across_segments(plain_source):
    stream = b"".join(segments(plain_source.path, Reel(plain_source.spans)))
    packets = np.frombuffer(stream, np.uint8).reshape(-1, 188).astype(int)
    pids = (packets[:, 1] & 0x1F) << 8 | packets[:, 2]
    assert len(set(pids)) == 4
    for pid in set(pids):
        counters = packets[pids == pid, 3] & 0xF
        assert counters.tolist() == [n % 16 for n in range(len(counters))]
    with av.open(BytesIO(stream)) as container:
        assert not any(packet.is_corrupt for packet in container.demux())


def test_segments_are_written_one_at_a_time(plain_source, monkeypatch):
    writing = []

    def write(*_):
        writing.append(None)
        sleep(0.01)
        count = len(writing)
        writing.pop()
        return count

    monkeypatch.setattr(hls, "transport_stream", write)
    rendition = hls.Rendition(recording_of(plain_source.path), Reel([Span(0, 1)]))
    with ThreadPoolExecutor(8) as pool:
        made = pool.map(lambda _: rendition.segment(Span(0, 1), unstored).data, range(8))
    assert list(made) == [1] * 8
