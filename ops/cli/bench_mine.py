"""`shotbase bench mine`: the accuracy, speed and memory of mining, beside its peers."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import Unavailable
from ops.cli.output import JsonFlag, print_report, say

if TYPE_CHECKING:
    from ops.bench.mining import Row

app = typer.Typer()


class Part(StrEnum):
    BOUNDARIES = "boundaries"
    BLENDS = "blends"
    FRAMES = "frames"
    INSERTS = "inserts"
    SCENES = "scenes"
    SPEED = "speed"
    PIPELINE = "pipeline"
    MEMORY = "memory"


_WITH_PEER = {Part.BOUNDARIES, Part.SPEED, Part.PIPELINE}


@app.command()
def mine(
    data: Annotated[Path, typer.Argument(help="A folder of labelled video with a manifest.jsonl.")],
    only: Annotated[list[Part] | None, typer.Option(help="Run this part. May be repeated.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure shots, keyframes and scenes, beside PySceneDetect."""
    parts = only or list(Part)
    if _WITH_PEER.intersection(parts) and not find_spec("scenedetect"):
        raise Unavailable("this benchmark needs PySceneDetect: install shotbase[bench]")
    report = {}
    for part in parts:
        say(f"measuring {part}")
        report[part.value] = _measure(part, data)
    print_report(report, as_json)


def _measure(part: Part, data: Path) -> "list[Row]":
    from catalog.settings import Settings
    from indexer.concepts.encoder import Encoder
    from ops.bench.mining import boundaries, keyframes, memory, speed
    from ops.bench.scenes import scene_rows

    models = Settings.from_environment().models
    cache, embed = models / "montages", Encoder(models).embed_picture
    match part:
        case Part.BOUNDARIES:
            return boundaries.boundary_rows(data, cache)
        case Part.BLENDS:
            return boundaries.blend_rows(data, cache, embed)
        case Part.FRAMES:
            return keyframes.frame_search_rows(data, embed)
        case Part.INSERTS:
            return keyframes.insert_rows(data, embed)
        case Part.SCENES:
            return scene_rows(data)
        case Part.SPEED:
            return speed.shots_speed_rows(data, cache)
        case Part.PIPELINE:
            return speed.pipeline_rows(data, cache, models)
        case Part.MEMORY:
            return memory.memory_rows(data, cache)
