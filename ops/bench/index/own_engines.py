"""The descent as the server runs it, and the linear scan that it replaces (ClassMiner, Eq. 24)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.tree import Tree
from ops.bench.index.cases import Case, K
from ops.bench.index.engine import Ask, Setting
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import Comparisons, last_comparisons, search

_GATHERED = 64  # rows at a time, so that their copies stay in the cache


class Descent:
    """A memory-mapped tree at its default width."""

    name, description = "shotbase", "default width"

    def __init__(self, folder: Path) -> None:
        self._tree = Tree.load(folder)
        self.nbytes = self._tree.nbytes

    def ladders(self) -> Sequence[Sequence[Setting]]:
        return [[{"width": 1.0}]]

    def asker(self, case: Case, setting: Setting) -> Ask:
        queries, width = list(case.queries), setting["width"]
        filtered = filter_tree(self._tree, case.mask)
        return lambda i: search(filtered, queries[i], K, width=width).rows

    def work(self, case: Case) -> dict[str, float]:
        """The mean of each of Eq. 25's counts."""
        ask, counts = self.asker(case, {"width": 1.0}), []
        for i in range(len(case.queries)):
            ask(i)
            counts.append(last_comparisons())
        return dict(
            zip(Comparisons._fields, np.mean(counts, axis=0).round(1).tolist(), strict=True)
        )


class SweptDescent(Descent):
    """The same, tuned to the queries as the peers are."""

    name, description = "shotbase-swept", "swept width"

    def ladders(self) -> Sequence[Sequence[Setting]]:
        return [[{"width": hundredths / 100} for hundredths in range(70, 161, 2)]]


class Linear:
    name, description = "linear", "float32, BLAS"

    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors
        self.nbytes = vectors.nbytes

    def ladders(self) -> Sequence[Sequence[Setting]]:
        return [[{}]]

    def asker(self, case: Case, setting: Setting) -> Ask:
        vectors, k, rows = self._vectors, case.k, np.flatnonzero(case.mask)
        permitted = slice(None) if case.mask.all() else rows
        is_sparse = len(rows) < len(vectors) / 4  # then it is cheaper to gather than to scan all
        parts = np.split(rows, range(_GATHERED, len(rows), _GATHERED))

        def ask(i: int) -> Ints:
            query = case.queries[i]
            if is_sparse:
                scores = np.concatenate([vectors[part] @ query for part in parts])
            else:
                scores = (vectors @ query)[permitted]
            best = np.argpartition(scores, -k)[-k:]
            return rows[best[np.argsort(-scores[best])]]

        return ask
