"""Finds an engine's fastest setting that reaches the target recall."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from catalog.arrays import Floats
from ops.bench.index.cases import Case
from ops.bench.index.engine import Engine, Setting

TARGET_RECALL = 0.95

_PASS_SECONDS = 0.3  # a slow setting answers fewer queries
_FEWEST_QUERIES = 20
_FINAL_PASSES = 3
_SLOW_US = 5000  # one pass times so slow a setting well enough
_FAR_BEHIND = 3  # after a ladder so much slower than the best, no later one can win
_PLATEAU = 0.002
_NOISE = 1.15  # a setting that is this much slower than another is truly slower


class TimedSetting(NamedTuple):
    setting: Setting
    recall: float
    median_us: float

    @property
    def suffices(self) -> bool:
        return self.recall >= TARGET_RECALL


def sweep(engine: Engine, case: Case, vectors: Floats) -> tuple[TimedSetting, list[TimedSetting]]:
    """The best trial, timed afresh, and every trial. If none suffices, the best has most recall."""
    trials: list[TimedSetting] = []

    def fastest_us() -> float:
        return min((trial.median_us for trial in trials if trial.suffices), default=math.inf)

    def attempt(setting: Setting) -> TimedSetting:
        hopeless = 2e-6 * fastest_us() * len(case.queries)
        trials.append(_time_pass(engine, case, vectors, setting, min(hopeless, _PASS_SECONDS)))
        return trials[-1]

    for ladder in engine.ladders():
        earlier = len(trials)
        climb(ladder, attempt, fastest_us() * _NOISE)
        if min(trial.median_us for trial in trials[earlier:]) > _FAR_BEHIND * fastest_us():
            break
    enough = sorted((trial for trial in trials if trial.suffices), key=lambda t: t.median_us)
    if not enough:
        return max(trials, key=lambda trial: trial.recall), trials
    if enough[0].median_us > _SLOW_US:
        return enough[0], trials
    passes = (
        trial._replace(median_us=_time_pass(engine, case, vectors, trial.setting).median_us)
        for trial in enough[:2]
        for _ in range(_FINAL_PASSES)
    )
    return min(passes, key=lambda trial: trial.median_us), trials


def climb(
    ladder: Sequence[Setting], attempt: Callable[[Setting], TimedSetting], limit_us: float
) -> None:
    """Stride up a ladder, then bisect, to its lowest rung that suffices within the time limit."""
    low, high, stride = -1, len(ladder), max(len(ladder) // 6, 1)
    recall = 0.0
    while high - low > 1:
        rung = min(low + stride, high - 1) if high == len(ladder) else (low + high) // 2
        trial = attempt(ladder[rung])
        if trial.suffices:
            high = rung
        elif trial.median_us > limit_us:
            return
        elif high == len(ladder) and recall > 0.5 and abs(trial.recall - recall) < _PLATEAU:
            return  # something else holds the recall down, such as too few refined candidates
        else:
            low, recall = rung, trial.recall


def _time_pass(
    engine: Engine, case: Case, vectors: Floats, setting: Setting, budget: float = _PASS_SECONDS
) -> TimedSetting:
    ask, clock = engine.asker(case, setting), time.perf_counter
    answers, seconds, deadline = [], [], clock() + budget
    for i in range(len(case.queries)):
        start = clock()
        answers.append(ask(i))
        seconds.append(clock() - start)
        if start > deadline and len(answers) >= _FEWEST_QUERIES:
            break
    return TimedSetting(setting, case.recall(vectors, answers), 1e6 * statistics.median(seconds))
