"""`python -m benchmarks mine`, `vectors`, `texts` and `events`"""

from collections.abc import Callable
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
    INSETS = "insets"
    REGIONS = "regions"
    SCENES = "scenes"
    SPEED = "speed"
    AVX2 = "avx2"
    PIPELINE = "pipeline"
    MEMORY = "memory"


@app.command()
def mine(
    data: DataArgument,
    only: Annotated[
        list[MiningPart] | None, typer.Option(help="Run this part. May be repeated.")
    ] = None,
    tuning: TuningFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Measure shots, keyframes and scenes, beside PySceneDetect."""
    report = {}
    for part in only or MiningPart:
        say(f"measuring {part}")
        report[part.value] = _measure(part, data, tuning=tuning)
    print_report(report, as_json)


def _measure(part: MiningPart, data: Path, *, tuning: bool) -> list[Row]:
    from benchmarks.mining import blends, boundaries, insets, keyframes, memory, speed
    from benchmarks.offline_filing import OfflineFiler
    from benchmarks.recordings import Half
    from benchmarks.scenes import scene_rows

    models, model = Settings.from_environment().models, encoder()
    cache, embed = models / "montages", model.embed_picture
    half = Half.TUNING if tuning else Half.REPORTING
    measures: dict[MiningPart, Callable[[], list[Row]]] = {
        MiningPart.BOUNDARIES: lambda: boundaries.boundary_rows(data, cache),
        MiningPart.BLENDS: lambda: blends.blend_rows(data, cache, embed),
        MiningPart.FRAMES: lambda: keyframes.frame_search_rows(data, embed),
        MiningPart.INSERTS: lambda: keyframes.insert_rows(data, embed),
        MiningPart.INSETS: lambda: insets.inset_rows(data, cache, OfflineFiler(model), half),
        MiningPart.REGIONS: lambda: insets.harmless_rows(data, OfflineFiler(model), half),
        MiningPart.SCENES: lambda: scene_rows(data),
        MiningPart.SPEED: lambda: speed.shots_speed_rows(data, cache),
        MiningPart.AVX2: lambda: speed.shots_speed_rows(data, cache, rounds=3, avx2_alone=True),
        MiningPart.PIPELINE: lambda: speed.pipeline_rows(data, cache, models),
        MiningPart.MEMORY: lambda: memory.memory_rows(data, cache),
    }
    return measures[part]()


@app.command()
def vectors(
    out: Annotated[Path, typer.Argument(dir_okay=False, help="The .npz file to write.")],
    videos: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="To mine.")],
) -> None:
    """Mine a set of vectors for `shotbase bench index --vectors`."""
    from benchmarks.mining.vector_sets import write_vector_set

    with progress_bar("Mining") as progress:
        count = write_vector_set(encoder(), videos, out, progress)
    say(f"{count:,} vectors are in {out}")


@app.command()
def texts(
    out: Annotated[Path, typer.Argument(dir_okay=False, help="The .npy file to write.")],
) -> None:
    """Embed short texts for `shotbase bench index --text`."""
    from benchmarks.mining.vector_sets import write_text_set

    say(f"{write_text_set(encoder(), out):,} vectors are in {out}")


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
