import numpy as np
import pytest

from catalog.masks import Covers
from catalog.vocabulary import Span
from indexer.masks.filling import filled
from indexer.media.frames import read_frames
from retrieval.media.hls import Rendition
from retrieval.media.recording import examine
from retrieval.media.reel import Reel
from tests.support.masks import inside_of, is_covered
from tests.support.numbered_video import (
    DENIED_PITCH,
    PERMITTED_PITCH,
    loudness,
    marked_sound,
    number_of,
    numbered,
    play,
)
from tests.support.videos import write_video

BOX = (0.23, 0.55, 0.77, 0.93)


def played(path, covers):
    reel = Reel([Span(0, 6)], covers=covers)
    rendition = Rendition(examine(path), reel)
    segments = [
        rendition.segment(w, lambda _, make: make(lambda: None)) for w in rendition.windows()
    ]
    return play(b"".join(s.data for s in segments)), sum(s.copied_seconds for s in segments)


@pytest.mark.parametrize(("suffix", "sound_codec"), [(".mp4", "aac"), (".mkv", "flac")])
def test_exactly_the_masked_frames_and_sound_are_covered_and_the_rest_is_copied(
    tmp_path, suffix, sound_codec
):
    path = write_video(
        tmp_path / f"source{suffix}",
        numbered(60),
        rate=10,
        sound=marked_sound(6, [(0, 1.03), (1.51, 4), (4.2, 6)], 48_000),
        sound_rate=48_000,
        sound_codec=sound_codec,
        options={"x264-params": "keyint=10:min-keyint=10:scenecut=0"},
    )
    covers = Covers(np.array([[2.3, 2.7, *BOX]]), [Span(1.03, 1.51), Span(4, 4.2)])

    result, copied_seconds = played(path, covers)

    assert [number_of(picture[:20]) for picture in result.pictures] == list(range(60))
    assert [n for n, p in enumerate(result.pictures) if is_covered(p, BOX)] == [23, 24, 25, 26]
    assert copied_seconds >= 5
    assert loudness(result.sound, DENIED_PITCH).max() < 0.01
    assert 0.8 < np.mean(loudness(result.sound, PERMITTED_PITCH) > 0.4) < 0.89


@pytest.mark.parametrize(
    ("pixel_format", "turn"), [("yuv420p", 0), ("yuv420p", 90), ("yuv444p10le", 0)]
)
def test_the_fill_is_flat_in_the_upright_picture_and_spares_the_decoders_frame(
    tmp_path, pixel_format, turn
):
    noise = np.random.default_rng(0).integers(256, size=(2, 96, 128, 3), dtype=np.uint8)
    path = write_video(
        tmp_path / "noise.mp4",
        list(noise),
        pixel_format=pixel_format,
        prepare=lambda stream: stream.set_display_rotation(turn),
    )
    frame, _ = read_frames(path)
    before = frame.picture().copy()

    after = filled(frame, np.array([BOX])).picture()

    assert after.shape == ((128, 96, 3) if turn else (96, 128, 3))
    assert len(np.unique(inside_of(after, BOX).reshape(-1, 3), axis=0)) == 1
    assert np.array_equal(after[:40], before[:40])
    assert np.array_equal(frame.picture(), before)


def test_a_reels_fingerprint_follows_its_masks_and_not_those_of_hidden_time():
    def fingerprint(*boxes, muted=()):
        return Reel([Span(0, 2)], covers=Covers(np.reshape(boxes, (-1, 6)), muted)).fingerprint()

    assert fingerprint() == fingerprint([3, 4, *BOX], muted=[Span(2, 3)])
    assert len({fingerprint(), fingerprint([1, 4, *BOX]), fingerprint(muted=[Span(1, 3)])}) == 3
