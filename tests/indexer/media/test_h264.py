"""What is judged fit to copy, against FFmpeg's decoder, on streams that have been tampered with."""

from contextlib import suppress
from functools import cache
from random import Random

import av
import pytest

from catalog.vocabulary import Span
from indexer.media import h264
from indexer.media.damage import NotUnderstood
from indexer.media.packet_tables import PictureRows
from retrieval.media.cuts import cut_list
from retrieval.media.reel import Reel
from tests.support.coded_videos import SECRET, coded
from tests.support.mutations import fuzzed, mutated
from tests.support.videos import scenery

COUNT = 24
CODINGS = ["bframes=3:b-adapt=0:slices=2", "bframes=0:cabac=0:8x8dct=0:slices=2"]


@cache
def stream(coding, size=(48, 32)):
    """The sets, and the slices and time of each packet."""
    frames = [scenery(seed // 3, size) + seed for seed in range(COUNT)]
    packets = coded(frames, f"{coding}:keyint=8:scenecut=0")
    slices = [(h264.sets_and_slices(data)[1], time) for data, time, *_ in packets]
    return h264.sets_and_slices(packets[0][0])[0], slices


def tampered(coding, random):
    sets, original = stream(coding)
    packets = [[list(units), time] for units, time in original]
    for _ in range(random.randint(1, 2)):
        packet, other = random.sample(packets, 2)
        units, at = packet[0], random.randrange(len(packet[0]))
        foreign = random.choice([*sets, *stream(coding, (48, 24))[0], *other[0]])
        note = bytes([random.choice([6, 12, random.randrange(13, 32)])]) + SECRET
        match random.randrange(7):
            case 0:
                units[at] = mutated(units[at], random, reach=6) or note
            case 1:
                units[at] = random.choice(other[0])
            case 2:
                units.insert(random.randint(0, len(units)), random.choice([note, foreign]))
            case 3:
                units[:0] = [note, foreign]
            case 4:
                units.insert(0, note + h264.START_CODE + foreign)
            case 5:
                units.insert(0, mutated(random.choice(sets), random) or note)
            case 6:
                packet[1], other[1] = other[1], packet[1]
    return sets, [(h264.with_lengths(units), time) for units, time in packets]


def decoded(sets, packets):
    """The pictures by their times, or None if the decoder finds damage, as mining would."""
    decoder, frames = av.CodecContext.create("h264", "r"), []
    decoder.extradata, decoder.thread_count = h264.configuration(sets), 1
    try:
        for data, time in packets:
            packet = av.Packet(data)
            packet.pts = time
            frames += decoder.decode(packet)
        frames += decoder.decode(None)
    except av.FFmpegError:
        return None
    pictures = {frame.pts: frame.to_ndarray().tobytes() for frame in frames}
    return None if any(frame.is_corrupt for frame in frames) else pictures


@pytest.mark.parametrize("coding", CODINGS)
@fuzzed
def test_a_copied_run_shows_by_itself_just_what_the_source_shows_then(coding, seed):
    random, compared = Random(seed), 0
    for _ in range(100):
        sets, packets = tampered(coding, random)
        rows, file = PictureRows(sets), b""
        for data, time in packets:
            rows.add(data, time / 25, len(file))
            file += data
        table, shown = rows.table(), decoded(sets, packets)
        start, end = sorted(random.sample(range(1, COUNT), 2))
        for cut in cut_list(table, Reel([Span(0, start / 25), Span(end / 25, COUNT / 25)])):
            run = [
                (file[row["offset"] :][: row["size"]], round(row["time"] * 25))
                for row in table.rows[cut.copied.start : cut.copied.stop]
            ]
            assert not any(SECRET in data or start <= time < end for data, time in run)
            if run and shown:
                assert decoded(sets, run) == {t: shown[t] for _, t in run if t in shown}
                compared += 1
    assert compared > 20


@pytest.mark.parametrize("coding", CODINGS)
def test_a_slice_of_another_picture_is_noticed(coding):
    sets, [(first, _), (second, _), (third, _), *_] = stream(coding)
    parser = h264.PictureParser(sets)
    assert parser.parse(h264.with_lengths(first)).is_idr

    for units in ([second[0], third[1]], [*second, second[1]], second[1:], second[::-1]):
        with pytest.raises(NotUnderstood):
            parser.parse(h264.with_lengths(units))


def test_after_a_packet_that_may_hide_other_sets_nothing_is_copied_until_they_are_restated():
    sets, [(first, _), *_] = stream(CODINGS[0])
    cropping = stream(CODINGS[0], (48, 24))[0][0]
    for hiding in ([b"\x18?", cropping], [b"\x06?" + h264.START_CODE + cropping]):
        parser = h264.PictureParser(sets)
        for units in ([*hiding, *first], first):
            with pytest.raises(NotUnderstood):
                parser.parse(h264.with_lengths(units))
        assert parser.parse(h264.with_lengths([*sets, *first])).is_idr


@fuzzed
def test_a_damaged_header_is_refused_or_can_be_written_again(seed):
    random, understood = Random(seed), 0
    for _ in range(1000):
        header = mutated(h264.configuration(stream(random.choice(CODINGS))[0]), random)
        with suppress(NotUnderstood):
            h264.PictureParser(sets := h264.stated_sets(header))
            assert sorted(h264.stated_sets(h264.configuration(sets))) == sorted(sets)
            assert h264.unused_id(h264.with_start_codes(sets)) < 32
            understood += 1
    assert 100 < understood < 900


def test_encoded_frames_get_an_id_that_no_set_of_the_source_has():
    sets = stream(CODINGS[0])[0] + stream(f"{CODINGS[0]}:sps-id=7")[0][1:]
    assert h264.unused_id(h264.with_start_codes(sets)) == 8


@pytest.mark.parametrize(
    "coding",
    [
        *CODINGS,
        "cqm=jvt:sar=17/13:overscan=show:colorprim=bt709:chromaloc=1:pic-struct=1",
        "nal-hrd=vbr:vbv-maxrate=500:vbv-bufsize=500:8x8dct=0:cqm4=" + ",".join(["9", "20"] * 8),
    ],
)
def test_parameter_sets_are_read_to_their_last_bit(coding):
    sequence, picture = stream(coding)[0]
    h264.PictureParser([sequence + b"\0", picture + b"\0"])
    for sets in ([sequence + SECRET, picture], [sequence, picture + SECRET]):
        with pytest.raises(NotUnderstood):
            h264.PictureParser(sets)


def test_a_header_claims_only_the_constraints_that_all_its_sets_obey():
    sets = [b"\x67\x64\x0c\x1f", b"\x67\x64\x04\x28", b"\x68"]
    assert h264.configuration(sets)[1:4] == b"\x64\x04\x28"
