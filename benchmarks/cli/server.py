"""The benchmarks that run a server, such as `python -m benchmarks features`"""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

import typer

from ops.cli.output import JsonFlag, print_json, print_report, progress_bar, say

app = typer.Typer()

_FEW_SHOTS = 5000

_Videos = Annotated[int, typer.Option(min=2, max=10_000, help="Generated, of 50 shots each.")]
_Mined = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="To mine.")]
_Shots = Annotated[int, typer.Option(min=0, max=5_000_000, help="To generate besides.")]
_Kept = Annotated[
    Path | None, typer.Option(file_okay=False, help="Keep the library here, for the next run.")
]


@app.command()
def features(
    videos: _Mined,
    *,
    shots: Annotated[
        list[int] | None,
        typer.Option(min=1, max=5_000_000, help="To generate besides. Repeat it for each library."),
    ] = None,
    library: Annotated[
        list[Path] | None,
        typer.Option(file_okay=False, help="Keep each library in such a folder, for the next run."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="grpc, http, cli, page, or part of a feature's name. May be repeated."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, help="For each row's later calls.")] = 0.1,
    limit: Annotated[float, typer.Option(min=0.001, help="Seconds that a call may take.")] = 60,
    as_json: JsonFlag = False,
) -> None:
    """Time every feature through each interface, and each limit's refusal. Fails if any does."""
    from benchmarks.features.feature import choose
    from benchmarks.features.library import filled_library, size_of
    from benchmarks.features.report import markdown
    from benchmarks.features.run import Pace, feature_rows

    chosen, interfaces = choose(only or [])
    libraries: list[dict[str, Any]] = []
    for count, folder in zip_longest(shots or [_FEW_SHOTS], library or []):
        with (
            progress_bar("filling the library") as progress,
            filled_library(folder, videos, count or _FEW_SHOTS, progress) as filled,
        ):
            size, pace, rows = size_of(filled), Pace(seconds, limit), []
            for row in feature_rows(filled.settings, videos, chosen, interfaces, pace):
                say(", ".join(f"{key} {value}" for key, value in row.items()))
                rows.append(row)
        libraries.append(size | {"rows": rows})
    if as_json:
        print_json({"libraries": libraries})
    else:
        print(markdown(libraries, chosen))
    if any("problem" in row for one in libraries for row in one["rows"]):
        raise typer.Exit(1)


@app.command()
def web(
    videos: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="To mine.")],
    steps: Annotated[int, typer.Option(min=1, help="Keys to press in the SphereBrowser.")] = 120,
    as_json: JsonFlag = False,
) -> None:
    """Time playback and the SphereBrowser in Chromium, on a scratch library of VIDEOS."""
    from benchmarks.page import page_rows

    print_report({"rows": page_rows(videos, steps)}, as_json)


@app.command()
def pages(
    videos: _Mined,
    *,
    shots: _Shots = 500_000,
    library: _Kept = None,
    rounds: Annotated[int, typer.Option(min=2, help="Loads of each page.")] = 3,
    as_json: JsonFlag = False,
) -> None:
    """Time the loading of every web page, and scrolling, on the library of `features`."""
    from benchmarks.features.library import filled_library, size_of
    from benchmarks.page_loads import page_load_rows

    with (
        progress_bar("filling the library") as progress,
        filled_library(library, videos, shots, progress) as filled,
    ):
        size, rows = size_of(filled), list(page_load_rows(filled.settings, rounds))
    print_report({"library": [size], "rows": rows}, as_json)


@app.command()
def load(
    minutes: Annotated[
        float, typer.Option(min=0.01, max=600, help="How long the load lasts.")
    ] = 10,
    clients: Annotated[int, typer.Option(min=1, max=64, help="That ask at once.")] = 32,
    videos: _Videos = 200,
    new_texts: Annotated[
        bool, typer.Option("--new-texts", help="No client asks for a text twice.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put a mixed load on a scratch library's server, then overload it. Fails on any error."""
    from benchmarks.load.mixed import load_report

    with progress_bar("loading") as progress:
        report = load_report(60 * minutes, clients, videos, progress, new_texts=new_texts)
    print_report(report, as_json)
    if report["errors"]:
        raise typer.Exit(1)


@app.command()
def scale(videos: _Videos = 60, as_json: JsonFlag = False) -> None:
    """Time the main commands on a scratch library, and on one of ten times the videos."""
    from benchmarks.load.scale import scale_rows

    with progress_bar("measuring") as progress:
        rows = list(scale_rows(videos, progress))
    print_report({"rows": rows}, as_json)


@app.command()
def growth(
    vectors: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Real, as .npz.")],
    shots: Annotated[int, typer.Option(min=1000, help="Generated from them.")] = 1_000_000,
    seconds: Annotated[
        int, typer.Option(min=0, help="Of growth, at least. 0 only fills the library.")
    ] = 60,
    library: Annotated[Path | None, typer.Option(help="A folder that keeps the library.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Time searches of a large library while it gains 200 shots a second, and weigh it."""
    from benchmarks.load.growth import growth_rows

    with progress_bar("filling") as progress:
        rows = list(growth_rows(vectors, shots, seconds, library, progress))
    print_report({"rows": rows}, as_json)


@app.command()
def sizes(
    videos: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="To mine.")],
    shots: Annotated[int, typer.Option(min=1, help="They are stored again until then.")] = 5000,
    as_json: JsonFlag = False,
) -> None:
    """Mine some videos, and weigh a shot in PostgreSQL and in the index."""
    from benchmarks.load.sizes import size_rows

    with progress_bar("storing") as progress:
        rows = list(size_rows(videos, shots, progress))
    print_report({"rows": rows}, as_json)


@app.command()
def institution(
    shots: Annotated[int, typer.Option(min=1000, max=5_000_000, help="Generated.")] = 1_000_000,
    timed: Annotated[int, typer.Option(min=1, max=1000, help="Users for each row.")] = 100,
    as_json: JsonFlag = False,
) -> None:
    """Time the first requests of users in different mixes of roles, among 2,000 collections."""
    from benchmarks.institution import Sizes, first_request_rows

    print_report({"rows": list(first_request_rows(Sizes(shots, timed=timed)))}, as_json)


@app.command()
def workers(
    videos: Annotated[int, typer.Option(min=1, help="Generated clips of ten shots.")] = 24,
    as_json: JsonFlag = False,
) -> None:
    """Time one single-threaded worker against two, in a scratch library."""
    from benchmarks.workers.scaling import scaling_rows

    print_report({"rows": list(scaling_rows(videos))}, as_json)


@app.command()
def crashes(
    kills: Annotated[int, typer.Option(min=1, help="Of a worker, the server or PostgreSQL.")] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the victims and the pauses.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Kill a scratch library's processes under load. Fails if anything is lost or exposed."""
    from benchmarks.workers.crashes import crash_report

    with progress_bar("killing") as progress:
        report = crash_report(kills, seed, progress)
    print_report(report, as_json)
    if any(report["faults"][0].values()):
        raise typer.Exit(1)


@app.command()
def audit(
    entries: Annotated[int, typer.Option(min=1000, help="In the audit log.")] = 10_000_000,
    as_json: JsonFlag = False,
) -> None:
    """Time the audit of one video and of one person, in a scratch library with a long log."""
    from benchmarks.audit import audit_rows

    print_report({"rows": list(audit_rows(entries))}, as_json)
