"""Time and memory to thread generated concept vectors, without the database or the network."""

import resource
from functools import partial
from time import perf_counter

import numpy as np

from benchmarks.threads import threads_over
from catalog.arrays import Floats, Ints
from indexer.threads.cluster_threads import ClusterThreads
from indexer.threads.memo import Memo
from indexer.threads.options import ThreadOptions
from indexer.threads.pruning import conceptual_pruning
from indexer.tree.spaces import chunks
from ops.bench import Row
from ops.bench.stopwatch import seconds_of
from retrieval.threads.windows import locate_in, window

CONCEPTS = 101

_TOPICS = 2000
_NEW_SHOTS = 200
_COLUMNS, _REACH = 9, 3  # what the SphereBrowser asks for
_STEPS = 100


def generated_scores(count: int) -> Floats:
    """Each shot shows a topic of three concepts, with noise. Concepts follow Zipf's law."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, CONCEPTS + 1)
    shown = random.choice(CONCEPTS, (_TOPICS, 3), p=shares / shares.sum())
    topics = np.full((_TOPICS, CONCEPTS), -6, np.float32)
    np.put_along_axis(topics, shown, random.uniform(-1, 2, shown.shape), axis=1)
    scores = np.empty((count, CONCEPTS), np.float32)
    for rows in chunks(count):
        odds = topics[random.integers(_TOPICS, size=rows.stop - rows.start)]
        scores[rows] = 1 / (1 + np.exp(-odds - random.standard_normal(odds.shape, np.float32)))
    return scores


def cost_row(count: int) -> Row:
    """The peak is the process's so far, so measure small sizes first."""
    scores, options = generated_scores(count + _NEW_SHOTS), ThreadOptions()
    filed = scores.argmax(axis=1)
    steps = np.random.default_rng(1).integers(count, size=(_STEPS, _COLUMNS))

    def opened(shots: int, memo: Memo) -> ClusterThreads:
        members = conceptual_pruning(scores.max(axis=1), options.threshold)
        members[shots:] = False
        return threads_over(scores, filed, members, options, memo)

    list(opened(_NEW_SHOTS, Memo()))  # imports SciPy
    first_steps = _step_times(opened(count, Memo()), steps)
    memo, started = Memo(), perf_counter()
    threads = opened(count, memo)
    lengths = [len(thread) for thread in threads]
    whole = perf_counter() - started
    later_steps = _step_times(threads, steps)

    # The new video is about one subject, as most are: that of the last old shot.
    subject = filed[count - 1]
    scores[count:] = scores[np.resize(np.flatnonzero(filed == subject), _NEW_SHOTS)]
    filed[count:] = subject
    rejoined = seconds_of(lambda: list(opened(len(scores), memo)))
    return {
        "generated_shots": count,
        "threads": len(lengths),
        "all_threads_s": whole,
        "first_step_ms": first_steps[0],
        "unvisited_step_ms": float(np.median(first_steps)),
        "visited_step_ms": float(np.median(later_steps)),
        "all_after_a_new_video_s": rejoined,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
    }


def _step_times(threads: ClusterThreads, steps: Ints) -> list[float]:
    return [1000 * seconds_of(_step, threads, rows) for rows in steps]


def _step(threads: ClusterThreads, rows: Ints) -> None:
    for row in rows.tolist():
        window(partial(locate_in, threads.thread_of), row, _REACH)
