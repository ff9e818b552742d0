"""Time taken for 720p H.264, beside PySceneDetect and the script that people build on it."""

import os
import subprocess
import sysconfig
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.mining import avx2
from benchmarks.mining.montage import montage, single_shot_clips
from indexer.concepts.encoder import Encoder
from indexer.footage import read_footage
from indexer.media.frames import probe
from ops.bench import Row


def shots_speed_rows(
    data: Path, cache: Path, *, shots: int = 40, rounds: int = 5, avx2_alone: bool = False
) -> list[Row]:
    """Whole processes, from start to exit."""
    video, scripts = _video(data, cache, shots), Path(sysconfig.get_path("scripts"))
    commands: dict[str, list[Path | str]] = {
        "shotbase shots": [scripts / "shotbase", "shots", video, "--json"],
        "scenedetect detect-adaptive": [scripts / "scenedetect", "-qi", video, "detect-adaptive"],
    }
    environment = avx2.environment() if avx2_alone else None
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=environment)
    return _race(video, {name: partial(run, line) for name, line in commands.items()}, rounds)


def pipeline_rows(
    data: Path, cache: Path, models: Path, *, shots: int = 40, rounds: int = 3
) -> list[Row]:
    """From a file to shots and embedded keyframes, with the models already loaded."""
    from benchmarks.mining.peer import usual_script

    video = _video(data, cache, shots)
    int8, fp32 = Encoder(models), Encoder(models, precision="fp32")
    ours = partial(read_footage, video, int8.embed_picture, lambda picture: None)
    times = ours().keyframe_times.tolist()
    usual_script(video, times[:1], fp32.embed_picture)
    contenders: dict[str, Callable[[], object]] = {
        "shotbase": ours,
        "usual script, fp32": partial(usual_script, video, times, fp32.embed_picture),
        "usual script, int8": partial(usual_script, video, times, int8.embed_picture),
    }
    return [row | {"keyframes": len(times)} for row in _race(video, contenders, rounds)]


def _video(data: Path, cache: Path, shots: int) -> Path:
    return montage(single_shot_clips(data), cache, seed=5, shots=shots, size=(1280, 720))[0]


def _race(video: Path, contenders: Mapping[str, Callable[[], object]], rounds: int) -> list[Row]:
    """Medians over rounds in which the contenders take turns. The first one is ours."""
    laps = [{name: _time(run) for name, run in contenders.items()} for _ in range(rounds)]
    wall, core = ({n: median(lap[n][kind] for lap in laps) for n in contenders} for kind in (0, 1))
    ours, length = next(iter(wall.values())), probe(video).stated_duration or 0.0
    return [
        {
            "engine": name,
            "video_s": round(length, 1),
            "wall_s": round(wall[name], 2),
            "core_s": round(core[name], 2),
            "video_minutes_per_core_minute": round(length / core[name], 1),
            "times_ours": round(wall[name] / ours, 2),
        }
        for name in contenders
    ]


def _time(run: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on all cores together, children included."""
    wall, core = perf_counter(), sum(os.times()[:4])
    run()
    return perf_counter() - wall, sum(os.times()[:4]) - core
