"""`shotbase bench load` and `scale`"""

from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_report, progress_bar

app = typer.Typer()

_Videos = Annotated[int, typer.Option(min=2, max=10_000, help="Generated, of 50 shots each.")]


@app.command()
def load(
    minutes: Annotated[float, typer.Option(min=0.01, max=600)] = 10,
    clients: Annotated[int, typer.Option(min=1, max=64)] = 32,
    videos: _Videos = 200,
    as_json: JsonFlag = False,
) -> None:
    """Put a mixed load on a scratch library's server, then overload it. Fails on any error."""
    from ops.bench.load.mixed import load_report

    with progress_bar("loading") as progress:
        report = load_report(60 * minutes, clients, videos, progress)
    print_report(report, as_json)
    if report["errors"]:
        raise typer.Exit(1)


@app.command()
def scale(videos: _Videos = 60, as_json: JsonFlag = False) -> None:
    """Time the main commands on a scratch library, and on one of ten times the videos."""
    from ops.bench.load.scale import scale_rows

    with progress_bar("measuring") as progress:
        rows = list(scale_rows(videos, progress))
    print_report({"rows": rows}, as_json)
