"""Peak memory of the picture pass, for a short and a long video."""

import re
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np

from benchmarks.mining.montage import montage, single_shot_clips
from catalog.errors import Unavailable
from indexer.concepts.encoder import DIMENSIONS
from indexer.footage import read_footage
from indexer.models import made_once
from ops.bench import Row

_STATUS = Path("/proc/self/status")  # getrusage would count the parent's memory too


def memory_rows(data: Path, cache: Path, *, minutes: Sequence[float] = (20, 180)) -> list[Row]:
    """Each length runs in a new process, with vectors of the right size in place of the model.

    The model's memory is the same at every length, so leaving it out makes the ratio stricter.
    """
    if not _STATUS.exists():
        raise Unavailable("the memory benchmark needs Linux")
    source, _ = montage(single_shot_clips(data), cache, seed=6, shots=20, size=(384, 216))
    measured = []
    for length in minutes:
        looped = source.with_name(f"{source.stem}-{length}min.mp4")
        made_once(looped, partial(_loop, source, 60 * length))
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            measured.append(process.submit(_mine, looped).result())
    return [
        {
            "minutes": length,
            "shots": shots,
            "peak_mb": peak,
            "ratio": round(peak / measured[0][1], 2),
        }
        for length, (shots, peak) in zip(minutes, measured, strict=True)
    ]


def _loop(source: Path, seconds: float, target: Path) -> None:
    """Copies the packets over and over, which is far quicker than encoding."""
    with av.open(f"file:{source}") as once, av.open(f"file:{target}", "w", "mp4") as repeated:
        stream = once.streams.video[0]
        copy = repeated.add_stream_from_template(stream)
        for turn in range(max(1, round(seconds * 1e6 / (once.duration or 1)))):
            once.seek(0)
            for packet in once.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts += turn * (stream.duration or 0)
                    packet.dts += turn * (stream.duration or 0)
                    packet.stream = copy
                    repeated.mux(packet)


def _mine(video: Path) -> tuple[int, int]:
    """The number of shots, and the peak resident megabytes."""
    footage = read_footage(video, lambda _: np.ones(DIMENSIONS, np.float32), lambda _: None)
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", _STATUS.read_text())
    return len(footage.shots), int(kilobytes) // 1024
