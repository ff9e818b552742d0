"""Whatever is cut where, no packet that is served holds or needs anything withheld."""

from functools import cache
from io import BytesIO
from itertools import groupby
from random import Random

import av
import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.media.frames import read_frames
from retrieval.media.cuts import cut_list
from retrieval.media.hls import Rendition
from retrieval.media.proxy import needs_proxy
from retrieval.media.reel import Reel
from tests.support.coded_videos import CODINGS, PYRAMID, SECRET, coded, write_packets
from tests.support.mutations import with_aac_notes
from tests.support.numbered_video import (
    DENIED_PITCH,
    PERMITTED_PITCH,
    inside,
    loudness,
    marked_sound,
    number_of,
    numbered,
    play,
)
from tests.support.serving_media import (
    export,
    recording_of,
    segments,
    stream,
    unstored,
    with_proxy,
)
from tests.support.videos import scenery, tone, write_video

DURATION = 5.4
NEVER_COPIED = {"stamped_in_coding_order.mp4", "cropped.mp4", "interlaced.mp4", "hevc.mp4"}
WITH_ONE_ENTRY = {"open_groups.mp4", "intra_refresh.mp4"}
SLICES_AND_SETS = {1, 5, 7, 8, 9}  # kinds of H.264 units; 9 divides the pictures


def random_spans(random):
    """They begin and end anywhere, between frames too."""
    bounds = sorted(random.uniform(0, DURATION) for _ in range(random.choice([2, 4, 6])))
    bounds = [0.0, *bounds, DURATION] if random.random() < 0.7 else bounds
    return [Span(*bounds[at : at + 2]) for at in range(0, len(bounds), 2)]


def write(folder, name, spans):
    def sound(rate, start=0.0):
        return marked_sound(6, [(a - start, b - start) for a, b in spans], rate)

    return CODINGS[name](folder / name, sound)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return cache(lambda name: write(tmp_path_factory.mktemp("coded"), name, [Span(0, 6)]))


def every_packet(media):
    """Frames and sound from all packets, with no regard to edit lists, flags or errors' hiding."""
    frames, sound, count = [], [], 0
    resampler = av.AudioResampler("fltp", "mono", 48_000)
    with av.open(BytesIO(media), options={"ignore_editlist": "1"}) as container:
        codec = container.streams.video[0].codec_context
        codec.options = {"flags": "+output_corrupt", "flags2": "+showall", "err_detect": "explode"}
        for packet in container.demux():
            count += packet.stream.type == "video" and packet.size > 0
            bare = av.Packet(bytes(packet)) if packet.size else None
            for frame in packet.stream.codec_context.decode(bare):
                if isinstance(frame, av.VideoFrame):
                    assert not frame.is_corrupt
                    frames.append(frame)
                else:
                    sound += [block.to_ndarray()[0] for block in resampler.resample(frame)]
    assert len(frames) == count  # so no packet hides a frame that cannot be decoded
    return frames, np.concatenate([np.zeros(480), *sound])


def numbers_of(frames):
    return [number_of(frame.to_ndarray(format="rgb24")) for frame in frames]


@pytest.mark.parametrize("name", CODINGS)
@pytest.mark.parametrize("seed", range(2))
def test_no_packet_holds_a_denied_frame_or_sound(tmp_path, name, seed):
    random = Random(f"{name} {seed}")
    spans = random_spans(random)
    path = write(tmp_path, name, spans)
    mined = [(frame.time, number_of(frame.picture())) for frame in read_frames(path)]
    permitted = [number for time, number in mined if inside([time], spans)[0]]
    recordings = [recording_of(path)]
    if needs_proxy(recordings[0], DURATION, longest_group=2):
        recordings.append(with_proxy(path, [(0, 1.3), (1.3, 3.9), (3.9, 6)]))

    for recording in recordings:
        reel, target = Reel(spans), tmp_path / f"out{random.choice(['.mp4', '.mov', '.mkv'])}"
        export(recording, reel, target)
        for parts in (segments(recording, reel), [target.read_bytes()]):
            decoded = [every_packet(part) for part in parts]  # each stands alone
            numbers = [number for frames, _ in decoded for number in numbers_of(frames)]
            assert [number for number, _ in groupby(numbers) if number >= 0] == permitted
            assert max(loudness(sound, DENIED_PITCH).max() for _, sound in decoded) < 0.01
            assert {frame.height for frames, _ in decoded for frame in frames} == {120}
            assert SECRET not in b"".join(parts)
            assert b"x264" not in b"".join(parts)


@pytest.mark.parametrize("name", ["pyramids.mp4", "variable_rate.mp4", "open_groups.mp4"])
def test_any_window_of_any_clip_copies_only_frames_that_begin_in_it(video, name):
    """The cut list alone is quick, so it meets far more cases."""
    random, table = Random(name), recording_of(video(name)).pictures
    for _ in range(300):
        spans = random_spans(random)
        start = random.uniform(0, spans[-1].end - 0.001)
        reel = Reel(spans, [Span(start, random.uniform(spans[-1].start, 6)), spans[-1]])
        window = Span(*sorted(random.uniform(0, reel.end) for _ in range(2)))
        cuts = cut_list(table, reel, window)
        bounds = [time for cut in cuts for time in cut.play]
        assert (bounds[0], bounds[-1], bounds[1:-1:2]) == (*window, bounds[2::2])
        for cut in filter(lambda cut: cut.copied, cuts):
            rows = table.rows[cut.copied.start : cut.copied.stop]
            assert rows["is_entry"][0]
            assert inside(rows["time"] + 5e-6, spans).all()
            assert sorted(rows["time"]) == rows["shown"].tolist()


@pytest.mark.parametrize("name", CODINGS)
def test_what_is_understood_is_copied_unchanged_and_the_rest_is_not(video, name, tmp_path):
    path, reel = video(name), Reel([Span(0, 1.1), Span(1.5, DURATION)])
    recording = recording_of(path)
    cuts = cut_list(recording.pictures, reel)
    originals = {number_of(f.picture()): f.decoded.to_ndarray() for f in read_frames(path)}
    copied = sum(len(cut.copied) for cut in cuts)

    export(recording, reel, tmp_path / "out.mp4")

    fewest = {"two_sizes.mkv": 50, "trimmed.mp4": 95}.get(
        name, 25 if name in WITH_ONE_ENTRY else 100
    )
    assert copied == 0 if name in NEVER_COPIED else copied >= fewest
    for media in (stream(recording, reel), (tmp_path / "out.mp4").read_bytes()):
        frames, sound = every_packet(media)
        same = [
            np.array_equal(frame.to_ndarray(), originals[number])
            for frame, number in zip(frames, numbers_of(frames), strict=True)
        ]
        assert sum(same) >= copied
        assert np.median(loudness(sound, PERMITTED_PITCH)) > 0.4


def test_only_pictures_and_sound_are_copied(video):
    path = video("captions.mp4")
    assert (SECRET in path.read_bytes(), path.read_bytes().count(b"Lavc")) == (True, 2)

    served = stream(path, Reel([Span(0, 6)]))

    with av.open(BytesIO(served)) as container:
        packets = [(packet.stream.type, bytes(packet)) for packet in container.demux()]
    pictures = b"".join(data for kind, data in packets if kind == "video")
    assert {unit[0] & 0x1F for unit in pictures.split(b"\0\0\1")[1:]} == SLICES_AND_SETS
    assert not [data for _, data in packets if b"Lavc" in data]


def test_notes_around_the_sound_of_a_packet_are_not_copied(tmp_path):
    plain, noted, random = tmp_path / "plain.mp4", tmp_path / "noted.mp4", Random(0)
    write_packets(plain, coded(numbered(25), PYRAMID), tone(1, rate=48_000))
    with av.open(plain) as source, av.open(noted, "w") as target:
        streams = [target.add_stream_from_template(one) for one in source.streams]
        for old in filter(lambda packet: packet.size, source.demux()):
            has_room = old.stream.type == "audio" and old.pts > 0
            new = av.Packet(with_aac_notes(bytes(old), random) + bytes(3)) if has_room else old
            new.pts, new.dts, new.time_base = old.pts, old.dts, old.time_base
            new.duration, new.stream = old.duration, streams[old.stream_index]
            target.mux(new)

    assert SECRET in noted.read_bytes()
    assert stream(noted, Reel([Span(0, 1)])) == stream(plain, Reel([Span(0, 1)]))


@pytest.mark.parametrize("hidden", [8, 40])
def test_picture_that_the_bitstream_crops_away_is_not_served(tmp_path, hidden):
    pictures = [
        np.vstack([frame, scenery(1, (160, 128))[:hidden] % 2 * 255]) for frame in numbered(30)
    ]
    packets = coded(pictures, f"{PYRAMID}:crop-rect=0,0,0,{hidden}")
    path = write_packets(tmp_path / "a.mp4", packets, tone(1.2, rate=48_000))

    def hidden_detail(media):
        with av.open(BytesIO(media)) as container:
            container.streams.video[0].codec_context.options = {"apply_cropping": "0"}
            return (
                next(container.decode(video=0)).to_ndarray(format="gray")[120:].std(axis=0).mean()
            )

    assert hidden_detail(path.read_bytes()) > 50
    assert hidden_detail(stream(path, Reel([Span(0, 1.2)]))) < 5


def test_a_proxy_is_copied_from_every_shot_and_playback_outlasts_it(video):
    path, shots = video("hevc.mp4"), [Span(0, 1.32), Span(1.32, 3.88), Span(3.88, 6)]
    reel = Reel([shots[0], shots[2]])
    renditions = [Rendition(r, reel) for r in (with_proxy(path, shots), recording_of(path))]

    for turn in range(2):
        made = [
            renditions[(turn + place) % 2].segment(window, unstored)
            for place, window in enumerate(renditions[1].windows())
        ]
        assert play(b"".join(data for data, _ in made)).numbers == [*range(33), *range(97, 150)]
    copied = [renditions[0].segment(w, unstored).copied_seconds for w in renditions[0].windows()]
    assert sum(copied) == pytest.approx(reel.duration)


@pytest.mark.parametrize("shots", [[(0, 4)], [(0, 1.2), (1.2, 2.4), (2.4, 4)]])
def test_no_byte_from_a_proxy_depends_on_withheld_frames(tmp_path, shots):
    """An encoder that looks ahead spends its bits on the parts of a picture that will stay."""
    seen = [np.roll(scenery(1), step // 10, axis=1) for step in range(100)]
    hidden = [scenery(seed) for seed in range(2, 32)]
    served = []
    for name, withheld in (("a.mkv", seen[30:60]), ("b.mkv", hidden)):
        path = write_video(tmp_path / name, [*seen[:30], *withheld, *seen[60:]], codec="ffv1")
        served.append(stream(with_proxy(path, shots), Reel([Span(0, 1.2), Span(2.4, 4)])))

    assert served[0] == served[1]
