from io import BytesIO

import av
import numpy as np
import pytest
from av.video.reformatter import Interpolation

from catalog.vocabulary import Span
from indexer.media.frames import read_frames
from retrieval.media.reel import Reel
from tests.support import serving_media

EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
COLOUR = np.array([40, 190, 70])
WEIGHTS = {601: (0.299, 0.114), 709: (0.2126, 0.0722), 240: (0.212, 0.087), 2020: (0.2627, 0.0593)}


def samples(matrix):
    """COLOUR in limited range, by the equations of ITU-T H.273."""
    red, green, blue = COLOUR / 255
    if matrix == "YCgCo":
        luma, u, v = (red + 2 * green + blue) / 4, (2 * green - red - blue) / 4, (red - blue) / 2
    else:
        kr, kb = WEIGHTS[matrix]
        luma = kr * red + (1 - kr - kb) * green + kb * blue
        u, v = (blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)
    return round(16 + 219 * luma), round(128 + 224 * u), round(128 + 224 * v)


@pytest.mark.parametrize(
    ("size", "tag", "matrix"),
    [
        ((1280, 720), 2, 709),
        ((1280, 720), 6, 601),
        ((720, 576), 2, 601),
        ((70, 50), 1, 709),
        ((70, 50), 7, 240),
        ((70, 50), 8, "YCgCo"),
        ((70, 50), 9, 2020),
        ((70, 50), 12, 709),  # by its primaries
    ],
)
def test_a_colour_is_mined_and_played_as_it_was_meant(tmp_path, size, tag, matrix):
    frame = av.VideoFrame(*size, "yuv420p")
    for plane, value in zip(frame.planes, samples(matrix), strict=True):
        plane.update(bytes([value]) * plane.buffer_size)
    with av.open(path := tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("libx264", rate=25, width=size[0], height=size[1])
        stream.codec_context.colorspace, stream.codec_context.color_primaries = tag, 1
        file.mux(stream.encode(frame) + stream.encode(None))

    with av.open(BytesIO(serving_media.stream(path, Reel([Span(0, 0.04)])))) as segment:
        shown = next(segment.decode(video=0))
    if shown.colorspace == 2 and shown.height >= 720:  # copied as it was, and so guessed as it was
        shown.colorspace = 1
    played = shown.to_ndarray(format="rgb24", interpolation=EXACT)

    assert next(read_frames(path)).picture(32)[9, 9] == pytest.approx(COLOUR, abs=3)
    assert played[-9, -9] == pytest.approx(COLOUR, abs=4)
