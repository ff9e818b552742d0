import av
import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.media.frames import read_frames
from indexer.quick_shots import read_camera_shots
from retrieval.media.export import FORMATS
from retrieval.media.reel import Reel
from tests.support.numbered_video import DENIED_PITCH, PERMITTED_PITCH, loudness, numbered, play
from tests.support.serving_media import export, export_footage
from tests.support.spans import permitted_spans
from tests.support.videos import RED, dissolve, hold, scenery, tone, write_video


def check_export(source, target):
    reel = Reel(source.spans)
    export(source.path, reel, target)
    played = play(target)
    assert played.numbers == source.numbers
    assert played.times == pytest.approx(source.play_times, abs=0.0011)
    assert len(played.sound) / 48_000 == pytest.approx(reel.duration, abs=0.025)
    assert loudness(played.sound, DENIED_PITCH).max() < 0.01  # the tone itself is 0.5
    silent = (np.flatnonzero(loudness(played.sound, PERMITTED_PITCH) < 0.4) + 1) * 0.005
    assert (abs(silent[:, None] - [0, source.join, reel.duration]).min(axis=1) < 0.07).all()
    with av.open(target) as container:
        assert container.duration / 1e6 == pytest.approx(reel.duration, abs=0.025)


def test_export_holds_all_that_is_permitted_and_nothing_else(source, tmp_path):
    check_export(source, tmp_path / "out.mp4")


@pytest.mark.parametrize("suffix", sorted(FORMATS.keys() - {".mp4"}))
def test_every_format_is_as_exact(make_source, tmp_path, suffix):
    check_export(make_source("variable.mp4"), tmp_path / f"résumé 1%d{suffix}")


def test_no_trace_of_a_denied_shot_crosses_a_mined_dissolve(tmp_path):
    before, denied, after = (scenery(seed) for seed in range(3))
    before[..., 0], denied[..., 0], after[..., 0] = 0, 255, 0  # red is the denied shot's share
    frames = [*hold(before, 50), *dissolve(before, denied, 12), *hold(denied, 50)]
    frames += [*dissolve(denied, after, 12), *hold(after, 50)]
    path = write_video(tmp_path / "a.mp4", frames)
    shots, _ = read_camera_shots(path)
    bounds = np.array([(shot.start, shot.end, shot.blend_start) for shot in shots]).T
    reel = Reel(permitted_spans(*bounds, np.array([True, False, True])))
    export(path, reel, tmp_path / "out.mp4")
    reds = [picture[..., 0].mean() for picture in play(tmp_path / "out.mp4").pictures]
    assert max(reds) < 255 / 13 / 2  # half of what the faintest blended frame holds
    assert len(reds) >= 75


@pytest.fixture
def slides(tmp_path):
    return write_video(tmp_path / "slides.mp4", numbered(4), times=[0, 3, 6, 9])


@pytest.mark.parametrize(
    ("reel", "numbers", "times"),
    [
        (Reel([Span(1, 7)]), [1, 2], [0, 5]),  # frame 0 is denied, though still on show
        (Reel([Span(0, 9)], [Span(1, 7)]), [0, 1, 2], [0, 2, 5]),
        (Reel([Span(1, 2)]), [-1], [0]),
    ],
)
def test_a_frame_still_on_show_needs_its_own_start_permitted(slides, reel, numbers, times):
    export(slides, reel, slides.with_name("out.mp4"))
    played = play(slides.with_name("out.mp4"))
    assert (played.numbers, played.times.tolist()) == (numbers, times)
    with av.open(slides.with_name("out.mp4")) as container:
        assert container.duration / 1e6 == reel.duration


def test_no_metadata_or_caption_of_the_source_survives(tmp_path):
    def label(video):
        video.metadata["handler_name"] = video.container.metadata["title"] = "Jane Patient"

    tagged = write_video(tmp_path / "a.mp4", numbered(10), prepare=label)
    bare = write_video(tmp_path / "a.h264", numbered(10), options={"g": "1"}).read_bytes()
    caption = b"\xb5\x00\x31GA94\x03\xc4\xff\xfcJa\xfcne\xfc P\xfcat\xff"  # ATSC A/53, in an SEI
    sei, picture = b"\0\0\1\x06\x04" + bytes([len(caption)]) + caption + b"\x80", b"\0\0\1\x65"
    captioned = tmp_path / "b.h264"
    captioned.write_bytes(bare.replace(picture, sei + picture))
    assert "A53_CC" in next(read_frames(captioned)).decoded.side_data

    for path, secret in ((tagged, b"Jane"), (captioned, b"GA94")):
        export(path, Reel([Span(0, 0.4)]), tmp_path / "out.mp4")
        assert secret in path.read_bytes()
        assert secret not in (tmp_path / "out.mp4").read_bytes()


@pytest.mark.parametrize(("matrix", "full_range"), [(1, 1), (1, 2), (6, 1), (2, 2)])
def test_colours_are_kept(tmp_path, matrix, full_range):
    def tag(video):
        video.codec_context.colorspace, video.codec_context.color_range = matrix, full_range

    path = write_video(tmp_path / "a.mp4", hold(RED, 3), prepare=tag)
    export(path, Reel([Span(0, 0.12)]), tmp_path / "out.mp4")
    assert play(tmp_path / "out.mp4").pictures[0][9, 9] == pytest.approx(
        play(path).pictures[0][9, 9].astype(int), abs=4
    )


@pytest.mark.parametrize("untagged_first", [True, False])
def test_hd_footage_keeps_its_colours_beside_footage_that_is_tagged_otherwise(
    tmp_path, untagged_first
):
    def tag(video):
        video.codec_context.colorspace = 1  # BT.709, which players also assume of untagged HD

    def colours(path):
        with av.open(path) as container:
            return [[bytes(p)[0] for p in frame.planes] for frame in container.decode(video=0)]

    tagged = write_video(tmp_path / "a.mp4", hold(RED, 1, (1280, 720)), prepare=tag)
    untagged = write_video(tmp_path / "b.mp4", hold(RED, 1, (1280, 720)))
    sources = [untagged, tagged] if untagged_first else [tagged, untagged]
    reels = [Reel([Span(0, 0.04)], after=after) for after in (0, 0.04)]

    export_footage(list(zip(sources, reels, strict=True)), tmp_path / "out.mp4")

    originals = np.array([colours(source)[0] for source in sources])
    assert np.array(colours(tmp_path / "out.mp4")) == pytest.approx(originals, abs=2)


def test_a_turned_video_comes_out_upright(tmp_path):
    sideways = [np.rot90(frame, -1) for frame in numbered(5)]
    path = write_video(tmp_path / "a.mp4", sideways, prepare=lambda v: v.set_display_rotation(90))
    export(path, Reel([Span(0, 0.2)]), tmp_path / "out.mp4")
    assert play(tmp_path / "out.mp4").numbers == [0, 1, 2, 3, 4]


def test_joined_recordings_of_two_shapes_keep_their_frames_and_shapes(tmp_path):
    wide = write_video(tmp_path / "a.ts", numbered(50))
    square = write_video(tmp_path / "b.ts", hold((255, 255, 255), 50, (64, 64)))
    (tmp_path / "ab.ts").write_bytes(wide.read_bytes() + square.read_bytes())
    export(tmp_path / "ab.ts", Reel([Span(0, 0.08), Span(3, 3.04)]), tmp_path / "out.mp4")
    played = play(tmp_path / "out.mp4")
    assert len(played.pictures) == 3
    assert np.flatnonzero(played.pictures[2][60, :, 0] > 127)[[0, -1]].tolist() == [20, 139]


@pytest.mark.parametrize(("layout", "channels"), [("stereo", 2), ("5.1", 6)])
def test_left_stays_left(tmp_path, layout, channels):
    samples = np.zeros((channels, 24_000), "f4")
    samples[0] = tone(0.5, rate=48_000)
    with av.open(tmp_path / "a.mp4", "w") as container:
        video, sound = container.add_stream("libx264"), container.add_stream("aac", layout=layout)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*sound.encode(frame), *sound.encode(None)])
        container.mux([*video.encode(av.VideoFrame(640, 480)), *video.encode(None)])
    export(tmp_path / "a.mp4", Reel([Span(0, 0.4)]), tmp_path / "out.mp4")
    with av.open(tmp_path / "out.mp4") as container:
        left, right = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
    assert left.std() > 0.1 > 100 * right.std()


def test_its_steps_cover_the_reel_in_order(plain_source, tmp_path):
    reel = Reel(plain_source.spans)
    bounds = [step.play for step in export(plain_source.path, reel, tmp_path / "out.mkv")]
    assert len(bounds) > 2
    assert [0, *(end for _, end in bounds)] == [*(start for start, _ in bounds), reel.end]


def test_sources_of_any_size_and_sound_join_into_one_file(plain_source, tmp_path):
    small = write_video(tmp_path / "silent.mp4", hold((255, 255, 255), 10, (64, 64)), rate=10)
    first = Reel([Span(0, 0.5)])
    second = Reel(plain_source.spans, [Span(0.4, 0.8)], after=first.end)
    third = Reel([Span(0, 0.2)], after=second.end)
    footage = [
        (small, first),
        (plain_source.path, second),
        (small, third),
    ]

    export_footage(footage, tmp_path / "out.mkv")

    played = play(tmp_path / "out.mkv")
    assert played.numbers[5:15] == list(range(10, 20))
    assert played.times[[4, 5, 15, 16]] == pytest.approx([0.4, 0.5, 0.9, 1.0], abs=0.0011)
    assert len(played.sound) == 52_800
    heard = np.flatnonzero(abs(played.sound) > 0.05)[[0, -1]] / 48_000
    assert heard == pytest.approx([0.5, 0.9], abs=0.002)


@pytest.mark.parametrize("name", ["chapters.mp4", "subs_srt.mkv"])
def test_chapters_and_subtitles_are_left_behind(real_data, tmp_path, name):
    export(real_data / "formats" / name, Reel([Span(0, 0.2)]), tmp_path / "out.mkv")
    with av.open(tmp_path / "out.mkv") as container:
        assert not container.chapters()
        assert {stream.type for stream in container.streams} <= {"video", "audio"}
