"""`shotbase bench events`."""

from pathlib import Path
from typing import Annotated

import typer

from catalog.settings import Settings
from ops.cli.output import JsonFlag, print_report, progress_bar

app = typer.Typer()


@app.command("events")
def bench_events(
    data: Annotated[Path, typer.Argument(help="A folder of labelled files with a manifest.jsonl.")],
    seed: Annotated[int, typer.Option(min=0, help="Chooses the assembled scenes.")] = 0,
    tuning: Annotated[
        bool, typer.Option("--tuning", help="Use the half that is for tuning.")
    ] = False,
    clips: Annotated[bool, typer.Option("--clips", help="Also mine every whole clip.")] = False,
    timing: Annotated[bool, typer.Option("--timing", help="Only time what events add.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Events, picture cues and speakers, beside ClassMiner's own rules."""
    from indexer.concepts.encoder import Encoder
    from ops.bench.events import outcomes, picture_cues
    from ops.bench.events.speakers import speaker_rows
    from ops.bench.events.timing import timing_rows
    from ops.bench.recordings import Half

    encoder = Encoder(Settings.from_environment().models)
    half = Half.TUNING if tuning else Half.REPORTING
    if timing:
        tables = {"time": timing_rows(data, encoder)}
    else:
        with progress_bar("Mining assembled scenes") as progress:
            mined = outcomes.mine_scenes(data, half, encoder, seed=seed, progress=progress)
        tables = {
            "events": outcomes.event_rows(mined),
            "mistakes": outcomes.mistake_rows(mined),
            "denies": outcomes.deny_rows(mined),
            "cues": picture_cues.cue_rows(data, half, encoder),
            "skin_tones": picture_cues.skin_tone_rows(data, half, encoder),
            "speakers": [row for either in Half for row in speaker_rows(data, either)],
        }
    if clips:
        with progress_bar("Mining whole clips") as progress:
            tables["clips"] = outcomes.clip_rows(data, encoder, progress)
    print_report({title: rows for title, rows in tables.items() if rows or as_json}, as_json)
