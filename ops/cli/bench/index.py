"""`shotbase bench index`: the descent beside the linear scan and its peers."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput, unknown_name
from catalog.settings import Settings
from ops.cli.bench.inputs import ShotsOption, VectorsOption, require, split_vectors
from ops.cli.output import JsonFlag, print_json, print_report, print_table, say

if TYPE_CHECKING:
    from ops.bench.index.run import Report, Run

app = typer.Typer()

PGVECTOR = "pgvector"
_LARGEST_GRAPH = 100_000  # shots; a larger HNSW graph takes many minutes to build


@app.command()
def index(
    vectors: VectorsOption = None,
    shots: ShotsOption = None,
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
    from ops.bench.index.run import Run
    from ops.bench.index.vectors import read_text_queries

    peers = [] if no_peers else _installed_peers(peer)
    if plots:
        require("matplotlib", "--plots")
        plots.mkdir(parents=True, exist_ok=True)
    library, held_out, is_generated = split_vectors(vectors, shots)
    words = read_text_queries(text, library.vectors.shape[1]) if text else None
    run = Run(library, make_cases(library, held_out, words, queries), is_generated, say)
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


def _installed_peers(named: Sequence[str] | None) -> list[str]:
    from ops.bench.index.faiss_engines import RECIPES

    known = [*RECIPES, PGVECTOR]
    installed = known if find_spec("faiss") else [PGVECTOR]
    for name in named or ():
        if name not in known:
            raise InvalidInput(f"{unknown_name('peer', name, known)} Peers: {', '.join(known)}")
        if name in RECIPES:
            require("faiss", name)
    return list(dict.fromkeys(named or installed))


def _time_peers(run: "Run", peers: Sequence[str], *, were_named: bool) -> None:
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
