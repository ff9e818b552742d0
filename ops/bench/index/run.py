"""One run of the benchmark: every engine on the same vectors, queries and thread."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from catalog.arrays import unit_rows
from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.tuning import FEWEST_BRANCHED
from ops.bench import Row
from ops.bench.index.cases import Case, make_case
from ops.bench.index.engine import CannotIndex, Engine
from ops.bench.index.generated import generate
from ops.bench.index.own_engines import Descent, Linear, SweptDescent
from ops.bench.index.sweep import sweep
from ops.bench.index.vectors import FEWEST_SHOTS, Vectors
from ops.bench.scratch_library import scratch_folder
from retrieval.descent.search import warm_up

_MOST_HELD_OUT = 1000


@dataclass(slots=True)
class Report:
    shots: int
    generated: bool
    rows: list[Row] = field(default_factory=list)  # each engine's best in each case
    builds: list[Row] = field(default_factory=list)
    growth: list[Row] = field(default_factory=list)  # with all permitted, in smaller libraries too
    trials: list[Row] = field(default_factory=list)  # every setting tried

    @property
    def title(self) -> str:
        return f"{self.shots:,} {'generated' if self.generated else 'real'} vectors, one thread"


def hold_out(
    real: Vectors, shots: int | None, random: np.random.Generator
) -> tuple[Vectors, Vectors]:
    """Shots to index, and others to ask with. Both are generated if the real ones are too few."""
    count = len(real.vectors)
    if count < FEWEST_SHOTS:
        raise InvalidInput(f"the benchmark needs {FEWEST_SHOTS} shots or more, and has {count}")
    order = random.permutation(count)
    library = real.take(order)
    library = library._replace(vectors=unit_rows(library.vectors.astype(np.float32, copy=False)))
    held = min(count // 10, _MOST_HELD_OUT)
    if shots and shots > count:
        library, held = generate(library, shots + _MOST_HELD_OUT, random), _MOST_HELD_OUT
    return library.take(slice(held, shots and held + shots)), library.take(slice(held))


class IndexBench:
    def __init__(
        self, library: Vectors, cases: Sequence[Case], generated: bool, say: Callable[[str], None]
    ) -> None:
        self.library, self.cases, self._say = library, cases, say
        self.report = Report(len(library.vectors), generated)

    def time_own_engines(self) -> None:
        warm_up()
        self._say("building shotbase")
        with _saved_tree(self.library) as (folder, build_seconds):
            start = time.perf_counter()
            descent = Descent(folder)
            descent.asker(self.cases[0], {"width": 1.0})(0)
            first_answer = round(time.perf_counter() - start, 3)
            self._note_build(descent, build_seconds, first_answer_seconds=first_answer)
            for case, row in zip(self.cases, self._time(descent), strict=True):
                work = descent.work(case)
                row.update(shots_compared=work["codes"], work=work)
            self._time(SweptDescent(folder))
        linear = Linear(self.library.vectors)
        self._note_build(linear, 0.0)
        for row in self._time(linear):
            row["shots_compared"] = row["permitted_shots"]

    def time_peer(self, name: str, build: Callable[[], Engine]) -> None:
        self._say(f"building {name}")
        start = time.perf_counter()
        try:
            engine = build()
        except CannotIndex as error:
            self._say(f"skipping {name}: {error}")
            return
        self._note_build(engine, time.perf_counter() - start)
        self._time(engine)

    def time_growth(self) -> None:
        """Our engines on a tenth of the library, a hundredth and so on."""
        count = len(self.library.vectors)
        while (count := count // 10) >= FEWEST_BRANCHED:
            part = self.library.take(slice(count))
            case = make_case("all", part.vectors, np.ones(count, np.bool_), self.cases[0].queries)
            with _saved_tree(part) as (folder, _):
                for engine in Descent(folder), Linear(part.vectors):
                    best, _trials = sweep(engine, case, part.vectors)
                    self._note_growth(engine, count, best.recall, best.median_us)

    def _time(self, engine: Engine) -> list[Row]:
        self._say(f"timing {engine.name}")
        rows: list[Row] = []
        for case in self.cases:
            best, trials = sweep(engine, case, self.library.vectors)
            place = {"engine": engine.name, "case": case.name}
            self.report.trials += [place | trial._asdict() for trial in trials]
            rows.append(
                {
                    **place,
                    "permitted": round(float(case.mask.mean()), 2) or float(case.mask.mean()),
                    "permitted_shots": int(case.mask.sum()),
                    "recall": round(best.recall, 4),
                    "median_us": round(best.median_us, 1),
                    "setting": best.setting,
                }
            )
        self._note_growth(engine, self.report.shots, rows[0]["recall"], rows[0]["median_us"])
        self.report.rows += rows
        return rows

    def _note_build(self, engine: Engine, seconds: float, **more: float) -> None:
        size = round(engine.nbytes / self.report.shots)
        row = {"engine": engine.name, "index": engine.description, "bytes_per_shot": size}
        self.report.builds.append({**row, "build_seconds": round(seconds, 2), **more})

    def _note_growth(self, engine: Engine, shots: int, recall: float, median_us: float) -> None:
        figures = {"recall": round(recall, 4), "median_us": round(median_us, 1)}
        self.report.growth.append({"engine": engine.name, "shots": shots, **figures})


@contextmanager
def _saved_tree(library: Vectors) -> Iterator[tuple[Path, float]]:
    """The tree's folder, and the seconds that building and calibrating it took."""
    with scratch_folder() as folder:
        start = time.perf_counter()
        tree = build_tree(Space.SEMANTIC, *library)
        seconds = time.perf_counter() - start
        tree.save(folder)
        del tree
        yield folder, seconds
