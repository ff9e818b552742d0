from fractions import Fraction

import numpy as np
import pytest

from indexer.media.colour import tone_map
from indexer.media.frames import read_frames
from indexer.structure.signatures import Signatures, sample
from tests.support.videos import RED, as_picture, scenery, write_shots, write_video


def first_frame(path):
    return next(read_frames(path))


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirroring_come_before_analysis(tmp_path, turns, mirrored):
    upright = scenery(1)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)

    def tag(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    frame = first_frame(write_video(tmp_path / "turned.mp4", [stored], prepare=tag))
    plain = first_frame(write_video(tmp_path / "plain.mp4", [upright]))
    assert difference(frame.picture(), upright) < 5
    assert difference(*Signatures.from_samples([sample(frame), sample(plain)]).luma) < 2
    assert frame.is_plain == (turns == 0 and not mirrored)


def test_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frame = first_frame(write_shots(tmp_path / "a.mp4", [RED], prepare=widen))
    assert frame.picture().shape == (120, 320, 3)
    assert frame.picture(80).shape == (30, 80, 3)
    assert frame.picture(9999).shape == (120, 320, 3)
    assert frame.picture_of_size(50, 40).shape == (40, 50, 3)


def test_interlaced_frame_shows_one_field(tmp_path):
    combed = as_picture((40, 40, 40))
    combed[1::2] = 200
    path = write_video(tmp_path / "a.mp4", [combed] * 2, options={"x264-params": "interlaced=1"})
    assert difference(first_frame(path).picture(), 40) < 3


@pytest.mark.parametrize("pixels", ["yuv444p", "yuv422p10le", "gray", "rgb24", "yuva420p"])
def test_any_pixel_format_gives_the_same_signature(tmp_path, pixels):
    grey = np.repeat(scenery(1)[..., :1], 3, axis=2)
    paths = (
        write_video(tmp_path / f"{kind}.nut", [grey], codec="rawvideo", pixel_format=kind)
        for kind in (pixels, "yuv420p")
    )
    signatures = Signatures.from_samples([sample(first_frame(path)) for path in paths])
    assert difference(*signatures.coarse) < 1


@pytest.mark.parametrize(("curve", "white"), [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_hdr_paper_white_is_bright(tmp_path, curve, white):
    options = {"x264-params": f"transfer={curve}:colorprim=bt2020"}
    grey = (round(255 * white),) * 3
    path = write_shots(tmp_path / "a.mp4", [grey], pixel_format="yuv420p10le", options=options)
    assert difference(first_frame(path).picture(), 226) < 4


@pytest.mark.parametrize("perceptual", [False, True])
def test_tone_mapping_keeps_the_order_of_greys(perceptual):
    greys = np.linspace(0, 65535, 99).astype(np.uint16)[None, :, None].repeat(3, axis=2)
    shown = tone_map(greys, perceptual=perceptual)[0, :, 1].astype(int)
    assert (shown[0], np.diff(shown).min()) == (0, 0)
    assert shown[-1] > 245
