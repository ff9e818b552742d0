"""FAISS's indexes, filtered by its ID selectors and called beneath its Python wrapper."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.shot_table import bit_sets
from ops.bench.index.cases import Case, K
from ops.bench.index.engine import Ask, CannotIndex, Setting, steps

_REFINE_FACTORS = 2, 3, 4, 6, 10, 20, 50, 200, 1000
_WIDEST_GRAPH_SEARCH = 8192
_TRAINING_PER_LIST = 40


class FaissIndex(NamedTuple):
    factory: str  # {d} is the number of dimensions after PCA, and {pairs} half of that
    pca: int | None = None
    lists_per_root: float = 2.0  # inverted lists, over the square root of the number of shots
    by_product: bool = False  # inner product, or else Euclidean distance, which ranks alike
    construction: int | None = None  # efConstruction, if not FAISS's default


RECIPES = {
    "faiss-flat": FaissIndex("Flat", by_product=True),
    "faiss-hnsw": FaissIndex("HNSW32,SQ8"),
    "faiss-hnsw-pca": FaissIndex("PCA{d},HNSW32,SQ8,Refine(SQfp16)", pca=96, construction=100),
    "faiss-ivf": FaissIndex("IVF{lists},PQ{pairs}x4fs,Refine(SQfp16)", None, 1.0, by_product=True),
    "faiss-ivf-pca64": FaissIndex("PCAR{d},IVF{lists},PQ{d}x4fs,Refine(SQfp16)", pca=64),
    "faiss-ivf-pca128": FaissIndex("PCAR{d},IVF{lists},PQ{pairs}x4fs,Refine(SQfp16)", 128, 1.0),
    "faiss-rabitq": FaissIndex("PCAR{d},IVF{lists},RaBitQfs,Refine(SQfp16)", pca=256),
}


class Faiss:
    def __init__(self, name: str, vectors: Floats) -> None:
        import faiss

        self._faiss: Any = faiss
        faiss.omp_set_num_threads(1)
        (count, dimensions), recipe = vectors.shape, RECIPES[name]
        lists = max(1, min(round(recipe.lists_per_root * count**0.5), count // _TRAINING_PER_LIST))
        d = min(recipe.pca or dimensions, dimensions)
        self.name, self._lists = name, lists
        self.description = recipe.factory.format(lists=lists, d=d, pairs=d if d % 2 else d // 2)
        metric = faiss.METRIC_INNER_PRODUCT if recipe.by_product else faiss.METRIC_L2
        try:
            self._index = index = self._faiss.index_factory(dimensions, self.description, metric)
            if recipe.construction:
                tuner = self._faiss.ParameterSpace()
                tuner.set_index_parameter(index, "efConstruction", recipe.construction)
            index.train(vectors[: max(_TRAINING_PER_LIST * lists, 10_000)])
        except RuntimeError as error:
            raise CannotIndex(str(error).rpartition("failed: ")[2]) from error
        index.add(vectors)

    @property
    def nbytes(self) -> int:
        sizes: list[int] = []

        def count(piece: bytes) -> int:
            sizes.append(len(piece))
            return len(piece)

        self._faiss.write_index(self._index, self._faiss.PyCallbackIOWriter(count))
        return sum(sizes)

    def ladders(self) -> Sequence[Sequence[Setting]]:
        if "Refine" not in self.description:
            return [self._efforts(K)]
        return [
            [{**effort, "k_factor": factor} for effort in self._efforts(K * factor)]
            for factor in _REFINE_FACTORS
        ]

    def _efforts(self, wanted: int) -> list[Setting]:
        if "HNSW" in self.description:
            return [{"efSearch": size} for size in steps(wanted, _WIDEST_GRAPH_SEARCH)]
        if "IVF" in self.description:
            return [{"nprobe": lists} for lists in steps(1, self._lists)]
        return [{}]

    def asker(self, case: Case, setting: Setting) -> Ask:
        pointer, search = self._faiss.swig_ptr, self._index.search_c
        chain = self._parameters(case, setting)
        queries = [pointer(query) for query in case.queries]
        scores, rows = np.empty(K, np.float32), np.empty(K, np.int64)
        to_scores, to_rows = pointer(scores), pointer(rows)
        chain.insert(0, scores)  # the closure keeps the chain alive

        def ask(i: int) -> Ints:
            search(1, queries[i], K, to_scores, to_rows, chain[-1])
            return rows.copy()

        return ask

    def _parameters(self, case: Case, setting: Setting) -> list[Any]:
        """Search parameters come last, after all that they point to and that has to stay alive."""
        faiss = self._faiss
        if "nprobe" in setting:
            parameters = faiss.SearchParametersIVF(nprobe=setting["nprobe"])
        elif "efSearch" in setting:
            parameters = faiss.SearchParametersHNSW(efSearch=setting["efSearch"])
        else:
            parameters = faiss.SearchParameters()
        chain: list[Any] = []
        if not case.mask.all():
            # A flat index visits only the listed rows. The others ask about each that they meet.
            members = bit_sets(case.mask) if setting else np.flatnonzero(case.mask)
            kind = faiss.IDSelectorBitmap if setting else faiss.IDSelectorArray
            parameters.sel = selector = kind(len(members), faiss.swig_ptr(members))
            chain += [members, selector]
        chain.append(parameters)
        if "PCA" in self.description:
            chain.append(faiss.SearchParametersPreTransform(index_params=chain[-1]))
        if "k_factor" in setting:
            refine = {"k_factor": setting["k_factor"], "base_index_params": chain[-1]}
            chain.append(faiss.IndexRefineSearchParameters(**refine))
        return chain
