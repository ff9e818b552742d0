"""`shotbase bench serve`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_report, progress_bar, say

app = typer.Typer()


@app.command()
def serve(
    vectors: Annotated[
        Path | None, typer.Option(help="An .npz of vectors x and labels y. Default: your library.")
    ] = None,
    shots: Annotated[
        int | None,
        typer.Option(min=20, max=5_000_000, help="More than there are will be generated."),
    ] = None,
    no_peers: Annotated[bool, typer.Option("--no-peers", help="Leave out pgvector.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Time searches over gRPC against pgvector over SQL, in a scratch copy of the vectors."""
    import numpy as np

    from ops.bench.index.cases import make_cases
    from ops.bench.index.run import hold_out
    from ops.bench.index.vectors import read_library
    from ops.bench.own_library import own_vectors
    from ops.bench.scratch_library import fill, scratch_library
    from ops.bench.serving import ServingBench

    random = np.random.default_rng(0)
    real = read_library(vectors, random) if vectors else own_vectors()
    indexed, held_out = hold_out(real, shots, random)
    count = len(indexed.vectors)
    say(f"{count:,} {'generated' if count > len(real.vectors) else 'real'} vectors, one client")
    with scratch_library() as library:
        with progress_bar("storing and indexing") as progress:
            hierarchy = fill(library, indexed, progress)
        bench = ServingBench(library, hierarchy, indexed, make_cases(indexed, held_out, None, 300))
        bench.time_shotbase()
        if not no_peers:
            say("building pgvector's index")
            bench.time_pgvector()
    print_report({"rows": bench.rows, "server": bench.server}, as_json)
