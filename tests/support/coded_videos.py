"""Numbered videos whose coding makes copying hard, each with marked sound."""

import struct
from fractions import Fraction

import av
import numpy as np

from tests.support.numbered_video import numbered
from tests.support.videos import SIZE, encode_sound, write_video

COUNT, STEP = 150, 0.04
SECRET = b"Jane Patient"
PYRAMID = "bframes=3:b-adapt=0:b-pyramid=normal:keyint=20:scenecut=0"
VARIABLE = np.append(0, np.cumsum(np.resize([0.02, 0.05, 0.01, 0.04, 0.08], COUNT - 1)))

_CAPTION = b"\xb5\x00\x31GA94\x03\xc4\xff" + SECRET  # ATSC A/53
_CAPTION_UNIT = b"\0\0\0\1\x06\x04" + bytes([len(_CAPTION)]) + _CAPTION + b"\x80"
_FILLER_UNIT = b"\0\0\0\1\x0c\xff\xff" + SECRET + b"\x80"


def coded(frames, parameters, first=0):
    """(bytes, pts, dts, is_keyframe) of each packet, with times in frames."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = frames[0].shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 25), 1
    encoder.options = {"preset": "veryfast", "crf": "18", "x264-params": parameters}
    packets = []
    for number, picture in enumerate(frames, first):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
        frame.pts = number
        packets += encoder.encode(frame)
    return [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in packets + encoder.encode(None)]


def write_packets(path, packets, sound, size=SIZE, start=0.0):
    """`start` is the time of frame 0. What comes before time 0 is hidden by an edit list."""
    with av.open(path, "w") as container:
        video = container.add_mux_stream("h264", 25, width=size[0], height=size[1])
        audio = container.add_stream("aac", rate=48_000, layout="mono")
        shift = round(start / STEP)
        for data, pts, dts, is_keyframe in packets:
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.duration = video, Fraction(1, 25), 1
            packet.pts, packet.dts, packet.is_keyframe = pts + shift, dts + shift, is_keyframe
            container.mux(packet)
        container.mux(encode_sound(audio, sound, start))
    return path


def add_clean_aperture(path, aperture):
    """For a file in which no offset points past the index."""
    content = bytearray(path.read_bytes())
    at = content.rindex(b"moov")
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = content.index(name, at) - 4
        end = at + int.from_bytes(content[at : at + 4])
        content[at : at + 4] = (end - at + 40).to_bytes(4)
    content[end:end] = struct.pack(">I4s8i", 40, b"clap", *aperture)
    path.write_bytes(content)
    return path


def _plain(parameters, sound_rate=48_000, **options):
    def write(path, sound):
        coding = {"sound": sound(sound_rate), "options": {"x264-params": parameters}}
        return write_video(path, numbered(COUNT), sound_rate=sound_rate, **coding | options)

    return write


def _altered(alter, **options):
    def write(path, sound):
        packets = [alter(*packet) for packet in coded(numbered(COUNT), PYRAMID)]
        return write_packets(path, packets, sound(48_000, options.get("start", 0)), **options)

    return write


def _with_captions(data, *rest):
    head, start, picture = data.rpartition(b"\0\0\1")
    return head.rstrip(b"\0") + _CAPTION_UNIT + start + picture + _FILLER_UNIT, *rest


def _two_sizes(path, sound):
    first = coded(numbered(COUNT)[:70], PYRAMID)
    second = coded(numbered(COUNT, (320, 240))[70:], PYRAMID, first=70)
    return write_packets(path, first + second, sound(48_000))


def _cropped(path, sound):
    frames = [np.pad(frame, ((0, 32), (0, 0), (0, 0)), "reflect") for frame in numbered(COUNT)]
    packets = coded(frames, PYRAMID)
    write_packets(path, packets, sound(48_000), (SIZE[0], SIZE[1] + 32))
    return add_clean_aperture(path, (SIZE[0], 1, SIZE[1], 1, 0, 1, -16, 1))


# Each takes a path, and a function from a sampling rate and a start to the samples.
CODINGS = {
    "pyramids.mp4": _plain(PYRAMID),
    "pyramids.mkv": _plain(PYRAMID, 44_100),
    "pyramids.flv": _plain(PYRAMID, 44_100),
    "baseline.mov": _plain("bframes=0:cabac=0:8x8dct=0:keyint=15:slices=3", 32_000),
    "open_groups.mp4": _plain(f"{PYRAMID}:open-gop=1"),
    "intra_refresh.mp4": _plain("intra-refresh=1:keyint=20"),
    "variable_rate.mp4": _plain(PYRAMID, times=VARIABLE),
    "own_matrices.mp4": _plain(f"{PYRAMID}:cqm=jvt:fullrange=on"),
    "captions.mp4": _altered(_with_captions),
    "trimmed.mp4": _altered(lambda *packet: packet, start=-0.52),
    "all_flagged_as_keyframes.mp4": _altered(lambda data, pts, dts, _: (data, pts, dts, True)),
    "stamped_in_coding_order.mp4": _altered(
        lambda data, _, dts, key: (data, dts + 2, dts + 2, key)
    ),
    "two_sizes.mkv": _two_sizes,
    "cropped.mp4": _cropped,
    "interlaced.mp4": _plain(f"{PYRAMID}:interlaced=1"),
    "hevc.mp4": _plain("", codec="libx265", options={"x265-params": "log-level=0:pools=none"}),
}
