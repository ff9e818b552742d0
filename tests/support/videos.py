"""Small generated videos whose every frame is known.

    path = write_shots(tmp_path / "a.mp4", [scenery(1), RED, photo], seconds=2, sound=tone(6))

has cuts at 2 s and 4 s. For anything else, join `hold`, `pan` and `dissolve` for `write_video`.
"""

from fractions import Fraction

import av
import cv2
import numpy as np

RATE = 25
SIZE = (160, 120)
SOUND_RATE = 16_000
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (200, 30, 30), (30, 180, 40), (30, 50, 200)


def as_picture(source, size=SIZE):
    """An RGB colour or a picture, as a picture of this width and height."""
    if isinstance(source, tuple):
        return np.full((size[1], size[0], 3), source, np.uint8)
    return cv2.resize(source, size, interpolation=cv2.INTER_AREA)


def scenery(seed, size=SIZE):
    """A picture with detail at every scale, unlike that of any other seed."""
    random = np.random.default_rng(seed)
    picture = np.zeros((size[1], size[0], 3)) + random.uniform(70, 180, 3)
    for cell, contrast in ((40, 36), (16, 22), (6, 12)):
        shape = size[1] // cell + 2, size[0] // cell + 2
        noise = random.normal(0, contrast, (*shape, 1)) + random.normal(
            0, contrast / 2, (*shape, 3)
        )
        picture += cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)
    return picture.clip(0, 255).astype(np.uint8)


def hold(source, count, size=SIZE):
    return [as_picture(source, size)] * count


def pan(seed, count, speed=1, size=SIZE):
    """A camera that moves `speed` pixels a frame across scenery."""
    wide = scenery(seed, (size[0] + count * speed, size[1]))
    return [wide[:, i * speed : i * speed + size[0]] for i in range(count)]


def dissolve(first, second, count):
    """`count` frames, each of which shows both pictures."""
    shares = np.arange(1, count + 1) / (count + 1)
    return [cv2.addWeighted(first, 1 - share, second, share, 0) for share in shares]


def tone(seconds, pitch=440.0, rate=SOUND_RATE):
    return (0.5 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype("f4")


def write_shots(path, sources, seconds=1.0, *, size=SIZE, rate=RATE, **options):
    """One still shot per colour or picture. `seconds` is one length for all, or one for each."""
    lengths = np.broadcast_to(seconds, len(sources))
    shots = [hold(s, round(n * rate), size) for s, n in zip(sources, lengths, strict=True)]
    return write_video(path, [frame for shot in shots for frame in shot], rate=rate, **options)


def write_video(
    path,
    frames,
    *,
    rate=RATE,
    times=None,
    sound=None,
    sound_rate=SOUND_RATE,
    sound_start=0.0,
    codec="libx264",
    sound_codec="aac",
    pixel_format="yuv420p",
    options=None,
    container_options=None,
    prepare=None,
):
    """Encode RGB frames in the container that the suffix names, and return the path.

    `times` gives each frame's time in seconds, and `sound` mono float32 samples. `options` go to
    the encoder. `prepare` is given the video stream before the first frame.
    """
    unit = Fraction(1, 1000) if times is not None else 1 / Fraction(rate)
    defaults = {"preset": "veryfast", "crf": "18"} if codec == "libx264" else {}
    with av.open(f"file:{path}", "w", container_options=container_options or {}) as container:
        video = container.add_stream(codec, rate=rate, options=defaults | (options or {}))
        encoder = video.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pixel_format, unit, 1
        if codec != "libx264":
            encoder.bit_rate = 2_000_000
        if prepare:
            prepare(video)
        if sound is not None:
            audio = container.add_stream(sound_codec, rate=sound_rate, layout="mono")
            container.mux(encode_sound(audio, sound, sound_start))
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if pixel_format.startswith("yuv") and _is_read_as_bt709(encoder, options):
                frame = frame.reformat(format=pixel_format, dst_colorspace="itu709")
            frame.pts = index if times is None else round(times[index] / unit)
            frame.time_base = unit
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path


def _is_read_as_bt709(encoder, options):
    is_hd = encoder.width >= 1280 or encoder.height > 576
    return is_hd and encoder.colorspace == 2 and "colormatrix" not in str(options)


def write_tracks(path, tracks, *, codec="pcm_s16le", layout="mono", prepare=None):
    """A red second with sound tracks, each of 48 kHz samples: (n,), or (channels, n).

    `prepare` is given the list of audio streams.
    """
    with av.open(f"file:{path}", "w") as container:
        video = container.add_stream("mpeg2video", rate=RATE, width=SIZE[0], height=SIZE[1])
        streams = [container.add_stream(codec, rate=48_000, layout=layout) for _ in tracks]
        if prepare:
            prepare(streams)
        for index, picture in enumerate(hold(RED, RATE)):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            for stream, samples in zip(streams, tracks, strict=True):
                part = np.atleast_2d(samples)[:, index * 1920 : (index + 1) * 1920]
                frame = av.AudioFrame.from_ndarray(part.T.reshape(1, -1).copy(), "flt", layout)
                frame.sample_rate, frame.pts = 48_000, index * 1920
                container.mux(stream.encode(frame))
        for stream in (video, *streams):
            container.mux(stream.encode(None))
    return path


def encode_sound(stream, samples, start=0.0):
    """All the packets of an audio stream that holds these mono samples from `start` seconds."""
    frame = av.AudioFrame.from_ndarray(np.asarray(samples, "f4")[None], "flt", "mono")
    rate = stream.codec_context.sample_rate
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(start * rate)
    return [*stream.encode(frame), *stream.encode(None)]
