"""`python -m benchmarks mine` and `events`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.cli.inputs import DataArgument, TuningFlag, encoder
from catalog.settings import Settings
from ops.bench import Row
from ops.cli.output import JsonFlag, print_report, progress_bar, say

app = typer.Typer()


class MiningPart(StrEnum):
    BOUNDARIES = "boundaries"
    BLENDS = "blends"
    FRAMES = "frames"
    INSERTS = "inserts"
    SCENES = "scenes"
    SPEED = "speed"
    PIPELINE = "pipeline"
    MEMORY = "memory"


@app.command()
def mine(
    data: DataArgument,
    only: Annotated[
        list[MiningPart] | None, typer.Option(help="Run this part. May be repeated.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure shots, keyframes and scenes, beside PySceneDetect."""
    report = {}
    for part in only or MiningPart:
        say(f"measuring {part}")
        report[part.value] = _measure(part, data)
    print_report(report, as_json)


def _measure(part: MiningPart, data: Path) -> list[Row]:
    from benchmarks.mining import blends, boundaries, keyframes, memory, speed
    from benchmarks.scenes import scene_rows

    models = Settings.from_environment().models
    cache, embed = models / "montages", encoder().embed_picture
    match part:
        case MiningPart.BOUNDARIES:
            return boundaries.boundary_rows(data, cache)
        case MiningPart.BLENDS:
            return blends.blend_rows(data, cache, embed)
        case MiningPart.FRAMES:
            return keyframes.frame_search_rows(data, embed)
        case MiningPart.INSERTS:
            return keyframes.insert_rows(data, embed)
        case MiningPart.SCENES:
            return scene_rows(data)
        case MiningPart.SPEED:
            return speed.shots_speed_rows(data, cache)
        case MiningPart.PIPELINE:
            return speed.pipeline_rows(data, cache, models)
        case MiningPart.MEMORY:
            return memory.memory_rows(data, cache)


@app.command()
def events(
    data: DataArgument,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the assembled scenes.")] = 0,
    tuning: TuningFlag = False,
    clips: Annotated[bool, typer.Option("--clips", help="Also mine every whole clip.")] = False,
    timing: Annotated[bool, typer.Option("--timing", help="Only time what events add.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Events, picture cues and speakers, beside ClassMiner's own rules."""
    from benchmarks.events import outcomes, picture_cues
    from benchmarks.events.speakers import speaker_rows
    from benchmarks.events.timing import timing_rows
    from benchmarks.recordings import Half

    model = encoder()
    half = Half.TUNING if tuning else Half.REPORTING
    if timing:
        tables = {"time": timing_rows(data, model)}
    else:
        with progress_bar("Mining assembled scenes") as progress:
            mined = outcomes.mine_scenes(data, half, model, seed=seed, progress=progress)
        tables = {
            "events": outcomes.event_rows(mined),
            "mistakes": outcomes.mistake_rows(mined),
            "denies": outcomes.deny_rows(mined),
            "cues": picture_cues.cue_rows(data, half, model),
            "skin_tones": picture_cues.skin_tone_rows(data, half, model),
            "speakers": [row for either in Half for row in speaker_rows(data, either)],
        }
    if clips:
        with progress_bar("Mining whole clips") as progress:
            tables["clips"] = outcomes.clip_rows(data, model, progress)
    print_report({title: rows for title, rows in tables.items() if rows or as_json}, as_json)
