"""The parser against FFmpeg's decoder, on packets with fill and data, and on damaged ones."""

from functools import cache
from random import Random

import av
import numpy as np
import pytest

from indexer.media.aac import FRAME, AacFormat
from indexer.media.aac_syntax import sound_bits
from indexer.media.damage import NotUnderstood
from retrieval.media.sound import sound_frame
from tests.support.mutations import fuzzed, mutated, with_aac_notes

FORMATS = [AacFormat(48_000, 2), AacFormat(44_100, 1), AacFormat(32_000, 2)]


@cache
def packets_of(form):
    """Tones, hiss and clicks, at a high and a low rate of bits, which use all the coding tools."""
    random, count, packets = np.random.default_rng(0), 16 * FRAME, []
    for bits in (160_000, 20_000):
        hiss = random.normal(size=(form.channels, count)) * np.geomspace(1e-4, 0.2, count)
        clicks = random.normal(size=count) * 0.3 * (np.arange(count) % 5000 < 60)
        encoder = form.encoder()
        encoder.bit_rate, encoder.options = bits * form.channels, {"aac_coder": "fast"}
        samples = hiss + clicks + 0.3 * np.sin(np.arange(count) / 9)
        packets += map(bytes, encoder.encode(sound_frame(samples, form.rate)))
    return packets


def bare(form, packet):
    return form.bare_packet(packet, *sound_bits(form, packet))


def heard(form, packet):
    decoder = av.CodecContext.create("aac", "r")
    decoder.extradata = form.configuration()
    return decoder.decode(av.Packet(packet))[0].to_ndarray().tobytes()


@pytest.mark.parametrize("form", FORMATS)
@fuzzed
def test_fill_and_data_are_dropped_wherever_they_lie(form, seed):
    random = Random(seed)
    for packet in packets_of(form):
        plain = bare(form, packet)
        noted = with_aac_notes(plain, random)

        assert heard(form, packet) == heard(form, plain) == heard(form, noted)
        assert bare(form, noted + random.randbytes(random.randrange(9))) == plain
        assert plain == packet or b"Lavc" in packet


@pytest.mark.parametrize("form", FORMATS)
@fuzzed
def test_a_damaged_packet_is_refused_or_ends_where_the_decoder_finds(form, seed):
    random, compared = Random(seed), 0
    for _ in range(400):
        packet = mutated(random.choice(packets_of(form)), random)
        try:
            plain, sound = bare(form, packet), heard(form, packet)
        except (NotUnderstood, av.FFmpegError):
            continue
        if len(sound) == 4 * FRAME * form.channels:  # or damage has made fill pass for HE-AAC
            assert heard(form, plain) == sound
            compared += 1
    assert compared > 20


def test_other_channels_a_programme_and_a_packet_cut_short_are_refused():
    stereo, mono = FORMATS[:2]
    packet = packets_of(stereo)[5]
    for form, refused in [
        (mono, packet),
        (stereo, b"\xa0" + packet),
        (stereo, b"\xe0"),
        *((stereo, packet[:size]) for size in range(len(packet))),
    ]:
        with pytest.raises(NotUnderstood):
            sound_bits(form, refused)
