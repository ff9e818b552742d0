"""`shotbase bench`: searches, in process and over gRPC, timed beside their peers."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput, Unavailable, unknown_name
from catalog.settings import Settings
from ops.cli.output import JsonFlag, print_json, print_report, print_table, progress_bar, say

if TYPE_CHECKING:
    from ops.bench.index.run import IndexBench, Report
    from ops.bench.index.vectors import Vectors

app = typer.Typer(name="bench", help="Time searches beside their peers.", no_args_is_help=True)

PGVECTOR = "pgvector"
_LARGEST_GRAPH = 100_000  # shots; a larger HNSW graph takes many minutes to build

_VectorsOption = Annotated[
    Path | None,
    typer.Option(help="An .npz of vectors x and optional labels y. Default: your library."),
]
_ShotsOption = Annotated[
    int | None, typer.Option(min=20, max=5_000_000, help="More than there are will be generated.")
]


@app.command()
def index(
    vectors: _VectorsOption = None,
    shots: _ShotsOption = None,
    text: Annotated[
        Path | None, typer.Option(help="An .npy of text embeddings, timed as a case apart.")
    ] = None,
    peer: Annotated[
        list[str] | None, typer.Option(help="Time this peer only. May be repeated.")
    ] = None,
    no_peers: Annotated[bool, typer.Option("--no-peers", help="Time no peer.")] = False,
    queries: Annotated[int, typer.Option(min=1, max=1000, help="In each case.")] = 300,
    plots: Annotated[Path | None, typer.Option(help="A folder to draw plots in.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Time indexed against linear retrieval, and against FAISS and pgvector."""
    from threadpoolctl import threadpool_limits

    from ops.bench.index.cases import make_cases
    from ops.bench.index.run import IndexBench
    from ops.bench.index.vectors import read_text_queries

    peers = [] if no_peers else _installed_peers(peer)
    if plots:
        _require("matplotlib", "--plots")
        plots.mkdir(parents=True, exist_ok=True)
    library, held_out, is_generated = _split_vectors(vectors, shots)
    words = read_text_queries(text, library.vectors.shape[1]) if text else None
    run = IndexBench(library, make_cases(library, held_out, words, queries), is_generated, say)
    with threadpool_limits(1):
        run.time_own_engines()
        run.time_growth()
        _time_peers(run, peers, were_named=bool(peer))
    if plots:
        from ops.bench.index.plots import save_plots

        save_plots(run.report, plots)
    if as_json:
        print_json(asdict(run.report))
    else:
        _print_tables(run.report)


@app.command()
def serve(
    vectors: _VectorsOption = None,
    shots: _ShotsOption = None,
    no_peers: Annotated[bool, typer.Option("--no-peers", help="Only Shotbase.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Time searches over gRPC beside pgvector and Redis, in a scratch copy of the vectors."""
    from ops.bench.index.cases import make_cases
    from ops.bench.scratch_library import scratch_library
    from ops.bench.served_peers import REDIS, REDIS_STORAGES, served_pgvector, served_redis
    from ops.bench.serving import ServingBench
    from ops.bench.stored_vectors import fill

    indexed, held_out, is_generated = _split_vectors(vectors, shots)
    say(f"{len(indexed.vectors):,} {'generated' if is_generated else 'real'} vectors")
    with scratch_library() as library:
        with progress_bar("storing and indexing") as progress:
            hierarchy = fill(library, indexed, progress)
        bench = ServingBench(library, hierarchy, indexed, make_cases(indexed, held_out, None, 300))
        bench.time_shotbase()
    if not no_peers:
        say("building pgvector's index")
        bench.time_peer(served_pgvector)
        if which(REDIS):
            for storage in REDIS_STORAGES:
                say(f"building Redis's index, as {storage}")
                bench.time_peer(partial(served_redis, storage))
        else:
            say(f"Redis is left out, since {REDIS} 8 is not on the PATH")
    print_report({"rows": bench.rows, "server": bench.server}, as_json)


def _split_vectors(file: Path | None, shots: int | None) -> tuple["Vectors", "Vectors", bool]:
    """Those to index, those to ask with, and whether they are generated."""
    import numpy as np

    from ops.bench.index.run import hold_out
    from ops.bench.index.vectors import read_vectors
    from ops.bench.stored_vectors import own_vectors

    random = np.random.default_rng(0)
    real = read_vectors(file, random) if file else own_vectors()
    indexed, held_out = hold_out(real, shots, random)
    return indexed, held_out, len(indexed.vectors) > len(real.vectors)


def _require(package: str, needed_by: str) -> None:
    if not find_spec(package):
        raise Unavailable(f'{needed_by} needs {package}: in the checkout, pip install ".[bench]"')


def _installed_peers(named: Sequence[str] | None) -> list[str]:
    from ops.bench.index.faiss_engines import RECIPES

    known = [*RECIPES, PGVECTOR]
    installed = known if find_spec("faiss") else [PGVECTOR]
    for name in named or ():
        if name not in known:
            raise InvalidInput(f"{unknown_name('peer', name, known)} Peers: {', '.join(known)}")
        if name in RECIPES:
            _require("faiss", name)
    return list(dict.fromkeys(named or installed))


def _time_peers(run: "IndexBench", peers: Sequence[str], *, were_named: bool) -> None:
    from ops.bench.index.faiss_engines import Faiss
    from ops.bench.index.pgvector_engine import Pgvector
    from ops.postgres.connection import open_database

    vectors = run.library.vectors
    for name in peers:
        is_graph = name == PGVECTOR or "hnsw" in name
        if is_graph and len(vectors) > _LARGEST_GRAPH and not were_named:
            say(f"skipping {name}, which is slow to build at this size; ask with --peer {name}")
        elif name == PGVECTOR:
            with open_database(Settings.from_environment()) as engine, engine.connect() as link:
                run.time_peer(name, partial(Pgvector, link, vectors, run.cases))
        else:
            run.time_peer(name, partial(Faiss, name, vectors))


def _print_tables(report: "Report") -> None:
    ours = {row["case"]: row for row in report.rows if row["engine"] == "shotbase"}
    print_table(
        ["case", "engine", "recall@10", "median µs", "against shotbase", "compared", "setting"],
        (
            [
                case,
                row["engine"],
                f"{row['recall']:.3f}",
                f"{row['median_us']:,.1f}",
                f"{row['median_us'] / ours[case]['median_us']:,.1f}x",
                f"{row['shots_compared']:,.0f}" if "shots_compared" in row else "",
                " ".join(f"{name}={value}" for name, value in row["setting"].items()),
            ]
            for case in ours
            for row in report.rows
            if row["case"] == case
        ),
        title=report.title,
    )
    terms = [term.replace("_", " ") for term in ours["all"]["work"]]
    work = ([case, *row["work"].values()] for case, row in ours.items())
    print_table(["case", *terms], work, title="Comparisons in a descent (ClassMiner, Eq. 25)")
    print_report({"Building": report.builds, "Growth": report.growth}, as_json=False)
