"""`shotbase bench workers` and `crashes`"""

from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_report, progress_bar

app = typer.Typer()


@app.command()
def workers(
    videos: Annotated[int, typer.Option(min=1, help="Generated clips of ten shots.")] = 24,
    as_json: JsonFlag = False,
) -> None:
    """Time one single-threaded worker against two, in a scratch library."""
    from ops.bench.workers.scaling import scaling_rows

    print_report({"rows": list(scaling_rows(videos))}, as_json)


@app.command()
def crashes(
    kills: Annotated[int, typer.Option(min=1)] = 50,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Kill a scratch library's processes under load. Fails if anything is lost or exposed."""
    from ops.bench.workers.crashes import crash_report

    with progress_bar("killing") as progress:
        report = crash_report(kills, seed, progress)
    print_report(report, as_json)
    if any(report["faults"][0].values()):
        raise typer.Exit(1)
