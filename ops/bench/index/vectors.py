"""The vectors that a benchmark indexes, and the queries that it keeps out of the index."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from catalog.arrays import Floats, Ints, unit_rows
from catalog.errors import InvalidInput
from catalog.hierarchy import ROOT
from indexer.tree.kmeans import kmeans
from indexer.tree.spaces import LARGEST_VALUE

FEWEST_SHOTS = 20
CLUSTERS = 10  # of vectors that come without labels
LEAVES = 100  # so that one whole concept is about 1% of the shots


class Vectors(NamedTuple):
    """The arguments of `build_tree`, in the semantic space."""

    vectors: Floats
    concept: Ints
    event: Ints
    parents: Ints

    def take(self, rows: Ints | slice) -> "Vectors":
        return Vectors(self.vectors[rows], self.concept[rows], self.event[rows], self.parents)

    def subtrees(self) -> np.ndarray:
        """(concepts, concepts): whether the second is the first or lies below it."""
        contains = np.eye(len(self.parents), dtype=np.bool_)
        for concept, parent in reversed(list(enumerate(self.parents))):
            if parent != ROOT:
                contains[parent] |= contains[concept]
        return contains

    def clusters(self) -> Ints:
        """Each shot's top-level concept."""
        tops: Ints = self.subtrees().argmax(axis=0)
        return tops[self.concept]


def read_vectors(path: Path, random: np.random.Generator) -> Vectors:
    """From an .npz file with vectors `x`, and optional labels `y` that become the clusters."""
    vectors, labels = _read_arrays(path)
    vectors = _checked(path, vectors)
    if labels is None:
        labels = kmeans(vectors, CLUSTERS, random)
    if labels.shape not in ((len(vectors),), (len(vectors), 1)):
        raise InvalidInput(f'{path}: "y" has shape {labels.shape}, for {len(vectors)} vectors')
    return file_under(vectors, labels.ravel(), random)


def read_text_queries(path: Path, dimensions: int) -> Floats:
    queries = _checked(path, _read_arrays(path)[0])
    if queries.shape[1] != dimensions:
        raise InvalidInput(f"{path}: queries have {queries.shape[1]} values, not {dimensions}")
    return queries


def file_under(vectors: Floats, labels: Ints, random: np.random.Generator) -> Vectors:
    """A hierarchy of two levels: the labels, and subclusters that k-means finds in each."""
    names, cluster = np.unique(labels, return_inverse=True)
    if len(names) > 10 * LEAVES:
        raise InvalidInput(f"there are {len(names)} different labels; use at most {10 * LEAVES}")
    concept, parents = cluster.copy(), [ROOT] * len(names)
    for top in range(len(names)):
        rows = np.flatnonzero(cluster == top)
        count = min(round(LEAVES * len(rows) / len(vectors)), len(rows))
        if count > 1:
            concept[rows] = len(parents) + kmeans(vectors[rows], count, random)
            parents += [top] * count
    return Vectors(vectors, concept, np.zeros_like(concept), np.array(parents))


def _read_arrays(path: Path) -> tuple[np.ndarray, np.ndarray | None]:
    try:
        with path.open("rb") as file:
            content = np.load(file)
            if isinstance(content, np.ndarray):
                return content, None
            if "x" not in content:
                raise InvalidInput(f'{path} holds no array "x", only {", ".join(content)}')
            return content["x"], content.get("y")
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError, BadZipFile) as error:
        raise InvalidInput(f"{path} is not an .npz or .npy file of numbers") from error


def _checked(path: Path, vectors: np.ndarray) -> Floats:
    if vectors.ndim != 2 or not vectors.size or vectors.dtype.kind not in "iuf":
        found = f"{vectors.dtype} of shape {vectors.shape}"
        raise InvalidInput(f"{path}: expected numbers with a row for each vector, not {found}")
    if not -LARGEST_VALUE <= float(vectors.min()) <= float(vectors.max()) <= LARGEST_VALUE:
        raise InvalidInput(f"{path} holds NaN or a value beyond {LARGEST_VALUE:g}")
    return unit_rows(vectors.astype(np.float32, copy=False))
