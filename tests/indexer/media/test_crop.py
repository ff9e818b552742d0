from fractions import Fraction
from io import BytesIO
from random import Random
from types import SimpleNamespace

import av
import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.media.crop import stated_crop
from indexer.media.frames import probe, read_frames
from indexer.structure.signatures import Signatures, sample
from retrieval.media.reel import Reel
from tests.support.coded_videos import add_clean_aperture
from tests.support.mutations import fuzzed, mutated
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


def with_blanking_lines(path):
    picture = np.vstack([as_picture(RED, (720, 32)), np.full((576, 720, 3), 128, np.uint8)])
    rate = dict.fromkeys(("b", "minrate", "maxrate"), "30000000")
    options = {**rate, "bufsize": "1200000", "rc_init_occupancy": "1200000", "g": "1"}
    with av.open(path, "w", format="mxf_d10") as file:
        stream = file.add_stream("mpeg2video", 25, options | {"flags": "+ildct+low_delay"})
        stream.width, stream.height, stream.pix_fmt = 720, 608, "yuv422p"
        stream.codec_context.sample_aspect_ratio = Fraction(4 * 608, 3 * 720)
        for frame in [*[av.VideoFrame.from_ndarray(picture)] * 3, None]:
            file.mux(stream.encode(frame))
    return path


def test_the_blanking_lines_of_a_broadcast_tape_file_are_left_out(tmp_path):
    path = with_blanking_lines(tmp_path / "a.mxf")
    info, [first, *_] = probe(path), read_frames(path)

    assert (info.width, info.height) == (768, 576)
    assert difference(first.picture(768), np.full((576, 768, 3), 128)) < 2


def holding(file):
    return SimpleNamespace(open=lambda _mode: file)


@fuzzed
@pytest.mark.parametrize(
    ("name", "write"),
    [("a.mov", with_clean_aperture), ("a.mkv", with_pixel_crop), ("a.mxf", with_blanking_lines)],
)
def test_a_damaged_header_gives_a_crop_within_the_frame_or_none(tmp_path, name, write, seed):
    path, random, found = write(tmp_path / name), Random(seed), set()
    header = path.read_bytes()[: 5000 if name == "a.mxf" else 800]
    with av.open(path) as container:
        stream = container.streams.video[0]
        width, height = stream.width, stream.height
        for _ in range(500):
            damaged = mutated(header, random)[: random.choice([None, None, random.randrange(800)])]
            found.add(stated_crop(holding(BytesIO(damaged)), stream, width, height))
        assert {None, stated_crop(path, stream, width, height)} <= found != {None}
    for shown in found - {None}:
        assert 0 <= shown.left < shown.left + shown.width <= width
        assert 0 <= shown.top < shown.top + shown.height <= height


def test_the_fragments_after_the_index_are_not_visited(tmp_path):
    class Watched(BytesIO):
        def read(self, size):
            assert self.tell() + size <= path.stat().st_size
            return super().read(size)

    path = write_video(tmp_path / "a.mp4", [FRAMED])
    with av.open(path) as container:
        file = Watched(path.read_bytes() + b"\0\0\0\x08moof" * 9)
        assert stated_crop(holding(file), container.streams.video[0], 160, 120) is None
