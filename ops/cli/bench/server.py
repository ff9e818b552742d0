"""`shotbase bench features`, `serve`, `web`, `load`, `scale`, `workers` and `crashes`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.bench.inputs import ShotsOption, VectorsOption, require, split_vectors
from ops.cli.output import JsonFlag, print_json, print_report, progress_bar, say

app = typer.Typer()

_Videos = Annotated[int, typer.Option(min=2, max=10_000, help="Generated, of 50 shots each.")]


@app.command()
def features(
    videos: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="To mine.")],
    *,
    shots: Annotated[int, typer.Option(min=0, max=5_000_000, help="To generate besides.")] = 0,
    library: Annotated[
        Path | None, typer.Option(file_okay=False, help="Keep the library here, for the next run.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="grpc, http, cli, page, or part of a feature's name. May be repeated."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, help="For each row's later calls.")] = 0.4,
    limit: Annotated[float, typer.Option(min=0.001, help="Seconds that a call may take.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Time every feature through each interface, on a scratch library."""
    from ops.bench.features.feature import Interface, choose
    from ops.bench.features.library import filled_library, size_of
    from ops.bench.features.run import Pace, feature_rows, side_by_side

    chosen, interfaces = choose(only or [])
    if Interface.PAGE in interfaces:
        require("playwright", "timing the page")
    rows = []
    with (
        progress_bar("filling the library") as progress,
        filled_library(library, videos, shots, progress) as filled,
    ):
        size, pace = size_of(filled), Pace(seconds, limit)
        for row in feature_rows(filled.settings, videos, chosen, interfaces, pace):
            say(", ".join(f"{key} {value}" for key, value in row.items()))
            rows.append(row)
    if as_json:
        print_json(size | {"rows": rows})
    else:
        title = f"{size['shots']:,} shots. Milliseconds: first call / median of later calls"
        print_report({title: side_by_side(rows)}, as_json=False)


@app.command()
def serve(
    vectors: VectorsOption = None,
    shots: ShotsOption = None,
    no_peers: Annotated[bool, typer.Option("--no-peers", help="Leave out pgvector.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Time searches over gRPC against pgvector over SQL, in a scratch copy of the vectors."""
    from ops.bench.index.cases import make_cases
    from ops.bench.scratch_library import scratch_library
    from ops.bench.serving import ServingBench
    from ops.bench.stored_vectors import fill

    indexed, held_out, is_generated = split_vectors(vectors, shots)
    say(f"{len(indexed.vectors):,} {'generated' if is_generated else 'real'} vectors, one client")
    with scratch_library() as library:
        with progress_bar("storing and indexing") as progress:
            hierarchy = fill(library, indexed, progress)
        bench = ServingBench(library, hierarchy, indexed, make_cases(indexed, held_out, None, 300))
        bench.time_shotbase()
        if not no_peers:
            say("building pgvector's index")
            bench.time_pgvector()
    print_report({"rows": bench.rows, "server": bench.server}, as_json)


@app.command()
def web(
    videos: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="To mine.")],
    steps: Annotated[int, typer.Option(min=1, help="Keys to press in the SphereBrowser.")] = 120,
    as_json: JsonFlag = False,
) -> None:
    """Time playback and the SphereBrowser in Chromium, on a scratch library of VIDEOS."""
    require("playwright", "this benchmark")
    from ops.bench.page import page_rows

    print_report({"rows": page_rows(videos, steps)}, as_json)


@app.command()
def load(
    minutes: Annotated[
        float, typer.Option(min=0.01, max=600, help="How long the load lasts.")
    ] = 10,
    clients: Annotated[int, typer.Option(min=1, max=64, help="That ask at once.")] = 32,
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
    kills: Annotated[int, typer.Option(min=1, help="Of a worker, the server or PostgreSQL.")] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the victims and the pauses.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Kill a scratch library's processes under load. Fails if anything is lost or exposed."""
    from ops.bench.workers.crashes import crash_report

    with progress_bar("killing") as progress:
        report = crash_report(kills, seed, progress)
    print_report(report, as_json)
    if any(report["faults"][0].values()):
        raise typer.Exit(1)
