from fractions import Fraction

import av
import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.media.frames import probe, read_frames
from indexer.structure.signatures import Signatures, sample
from retrieval.media.reel import Reel
from tests.support.coded_videos import add_clean_aperture
from tests.support.serving_media import export, stream
from tests.support.videos import RED, as_picture, scenery, write_video

INNER = np.repeat(scenery(1, (80, 100))[..., :1], 3, axis=2)
FRAMED = as_picture(RED)
FRAMED[4:104, 60:140] = INNER
ROOM = "x" * 60  # a header field of this length is overwritten, so that no size or offset moves


def with_clean_aperture(path, aperture=(80, 1, 200, 2, 20, 1, -6, 1), turns=0):
    write_video(
        path,
        [FRAMED] * 5,
        prepare=lambda stream: stream.set_display_rotation(90 * turns),
        container_options={"movflags": "empty_moov+default_base_moof"},  # offsets are relative
    )
    return add_clean_aperture(path, aperture)


def with_pixel_crop(path):
    def name(stream):
        stream.metadata["title"] = ROOM

    write_video(path, [FRAMED] * 5, prepare=name, container_options={"write_crc32": "0"})
    content = bytearray(path.read_bytes())
    title = content.index(ROOM.encode()) - 3
    margins = bytes.fromhex("54cc813c 54dd8114 54bb8104 54aa8110 ec") + bytes([0x80 | 45])
    size = content.index(bytes.fromhex("b081a0ba8178"), title)
    content[size - 1] += 63
    content[size:size] = margins.ljust(63, b"\0")
    del content[title : title + 63]
    path.write_bytes(content)
    return path


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.mov", with_clean_aperture), ("a.mp4", with_clean_aperture), ("a.mkv", with_pixel_crop)],
)
def test_what_a_crop_hides_is_not_mined_played_or_exported(tmp_path, name, write):
    path, reel = write(tmp_path / name), Reel([Span(0, 0.2)])
    export(path, reel, tmp_path / "export.mp4")
    (tmp_path / "segment.ts").write_bytes(stream(path, reel))
    plain = write_video(tmp_path / "plain.mp4", [INNER])

    assert (probe(path).width, probe(path).height) == (80, 100)
    signatures = Signatures.from_samples([sample(next(read_frames(p))) for p in (path, plain)])
    assert difference(*signatures.coarse) < 2
    for copy in (path, tmp_path / "export.mp4", tmp_path / "segment.ts"):
        assert difference(next(read_frames(copy, 0.1)).picture(), INNER) < 6


def test_the_crop_comes_before_the_rotation(tmp_path):
    path = with_clean_aperture(tmp_path / "a.mov", turns=1)
    assert difference(next(read_frames(path)).picture(), np.rot90(INNER)) < 5


@pytest.mark.parametrize("width", [(0, 1), (80, 0), (400, 1), (-8, 1)])
def test_an_impossible_aperture_is_ignored(tmp_path, width):
    path = with_clean_aperture(tmp_path / "a.mov", (*width, 100, 1, 0, 1, 0, 1))
    with av.open(path) as container:
        assert container.streams.video[0].width == 160
    assert (probe(path).width, probe(path).height) == (160, 120)


def test_the_blanking_lines_of_a_broadcast_tape_file_are_left_out(tmp_path):
    picture = np.vstack([as_picture(RED, (720, 32)), np.full((576, 720, 3), 128, np.uint8)])
    rate = dict.fromkeys(("b", "minrate", "maxrate"), "30000000")
    options = {**rate, "bufsize": "1200000", "rc_init_occupancy": "1200000", "g": "1"}
    with av.open(tmp_path / "a.mxf", "w", format="mxf_d10") as file:
        stream = file.add_stream("mpeg2video", 25, options | {"flags": "+ildct+low_delay"})
        stream.width, stream.height, stream.pix_fmt = 720, 608, "yuv422p"
        stream.codec_context.sample_aspect_ratio = Fraction(4 * 608, 3 * 720)
        for frame in [*[av.VideoFrame.from_ndarray(picture)] * 3, None]:
            file.mux(stream.encode(frame))

    info, [first, *_] = probe(tmp_path / "a.mxf"), read_frames(tmp_path / "a.mxf")

    assert (info.width, info.height) == (768, 576)
    assert difference(first.picture(768), np.full((576, 768, 3), 128)) < 2
