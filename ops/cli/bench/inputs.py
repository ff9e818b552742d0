"""What several benchmarks are given: labelled data, vectors, the model and optional packages."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import Unavailable

if TYPE_CHECKING:
    from indexer.concepts.encoder import Encoder
    from ops.bench.index.vectors import Vectors

_DATA = typer.Argument(help="A folder of labelled files with a manifest.jsonl.")
DataArgument = Annotated[Path, _DATA]
OptionalDataArgument = Annotated[Path | None, _DATA]
VectorsOption = Annotated[
    Path | None,
    typer.Option(help="An .npz of vectors x and optional labels y. Default: your library."),
]
ShotsOption = Annotated[
    int | None, typer.Option(min=20, max=5_000_000, help="More than there are will be generated.")
]


def require(package: str, needed_by: str) -> None:
    if not find_spec(package):
        raise Unavailable(f'{needed_by} needs {package}: in the checkout, pip install ".[bench]"')


def encoder() -> "Encoder":
    from catalog.settings import Settings
    from indexer.concepts.encoder import Encoder

    return Encoder(Settings.from_environment().models)


def split_vectors(file: Path | None, shots: int | None) -> tuple["Vectors", "Vectors", bool]:
    """Those to index, those to ask with, and whether they are generated."""
    import numpy as np

    from ops.bench.index.run import hold_out
    from ops.bench.index.vectors import read_vectors
    from ops.bench.stored_vectors import own_vectors

    random = np.random.default_rng(0)
    real = read_vectors(file, random) if file else own_vectors()
    indexed, held_out = hold_out(real, shots, random)
    return indexed, held_out, len(indexed.vectors) > len(real.vectors)
