"""`python -m benchmarks playback-cost`, `viewers`, `playback-waits` and `buckets`"""

import math
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_cache_path

from ops.cli.output import JsonFlag, print_report

app = typer.Typer()

_KEPT = user_cache_path("shotbase") / "benchmarks"


@app.command()
def playback_cost(
    videos: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, dir_okay=False, help="Of 100 s or more. Else, a lecture is generated."
        ),
    ] = None,
    minutes: Annotated[int, typer.Option(min=2, max=360, help="Of the generated lecture.")] = 3,
    transcoded: Annotated[
        float, typer.Option(min=1, help="Seconds that ffmpeg transcodes; its time is scaled up.")
    ] = 180,
    as_json: JsonFlag = False,
) -> None:
    """The processor time of a first viewing and of an export, against ffmpeg's transcode."""
    from benchmarks.playback.cost import cost_rows
    from benchmarks.playback.lectures import lecture

    paths = videos or [lecture(_KEPT, 60 * minutes)]
    print_report({"rows": [row for path in paths for row in cost_rows(path, transcoded)]}, as_json)


@app.command()
def viewers(
    count: Annotated[
        int, typer.Option(min=1, max=4000, help="Each has a video of their own.")
    ] = 200,
    minutes: Annotated[float, typer.Option(min=0.1, max=60, help="On each server.")] = 10,
    nginx_minutes: Annotated[float, typer.Option(min=0.1, help="At most, on nginx.")] = 60,
    denied: Annotated[
        float, typer.Option(min=0, max=1, help="The share with a denied range.")
    ] = 0.25,
    as_json: JsonFlag = False,
) -> None:
    """Viewers at 2 Mbit/s with searches beside them, then on nginx. Fails on any stall or error."""
    from benchmarks.playback.audience import DENIED_SECONDS, audience_rows
    from benchmarks.playback.lectures import lecture

    path = lecture(_KEPT, math.ceil(60 * minutes + DENIED_SECONDS))
    rows = list(audience_rows(path, count, 60 * minutes, denied, 60 * nginx_minutes))
    print_report({"rows": rows}, as_json)
    if any(row["stalls"] or row["errors"] for row in rows):
        raise typer.Exit(1)


@app.command()
def playback_waits(
    rounds: Annotated[int, typer.Option(min=2, max=100, help="Of a start and two seeks.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Time starts and seeks in Chromium, in a 1080p lecture with a denied range."""
    from benchmarks.playback.lectures import lecture
    from benchmarks.playback.waits import wait_rows

    print_report({"rows": list(wait_rows(lecture(_KEPT, 180), rounds))}, as_json)


@app.command()
def buckets(
    video: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="Else, a generated lecture.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="Of mining, from each.")] = 2,
    objects: Annotated[int, typer.Option(min=0, max=999_999, help="To poll.")] = 100_000,
    as_json: JsonFlag = False,
) -> None:
    """Mining, the start of playback, and a poll, against an S3 server on this machine."""
    from benchmarks.buckets.cost import cost_report
    from benchmarks.playback.lectures import lecture

    print_report(cost_report(video or lecture(_KEPT, 60), rounds, objects), as_json)
