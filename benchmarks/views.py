"""How long a view takes to compile, for a large library and a large policy."""

import statistics
from datetime import UTC, datetime
from time import perf_counter

import numpy as np

from acl.policy import Principal
from acl.view import AccessState, compile_view
from catalog.arrays import Bytes, Ints
from catalog.hierarchy import Hierarchy
from catalog.hierarchy_file import default_hierarchy
from catalog.shot_table import ShotTable, bit_sets
from catalog.vocabulary import EVENTS, Level
from ops.bench import Row
from ops.bench.generated_policy import generated_policy

SHOTS_PER_VIDEO = 100
SHOT_SECONDS = 5.0
VIEWER = Principal("viewer", frozenset({"student"}))


def view_rows(shots: int = 1_000_000, rules: int = 1000, repeats: int = 5) -> list[Row]:
    """Times for three kinds of policy. Every rule binds the user, which is the worst case."""
    random = np.random.default_rng(0)
    hierarchy = default_hierarchy()
    table = synthetic_shots(random, hierarchy, shots)
    rows: list[Row] = []
    for kind, on_videos in (("labels", 0.0), ("mixed", 0.5), ("videos", 1.0)):
        policy = generated_policy(random, hierarchy, table, rules, on_videos)
        seconds = []
        for _ in range(repeats):
            start = perf_counter()
            view = compile_view(AccessState(policy, hierarchy, table), VIEWER, datetime.now(UTC))
            permitted = view.allows(Level.FIND)
            seconds.append(perf_counter() - start)
        rows.append(
            {
                "policy": kind,
                "shots": shots,
                "rules": rules,
                "permitted": float(permitted.mean()),
                "median_ms": 1000 * statistics.median(seconds),
            }
        )
    return rows


def synthetic_shots(random: np.random.Generator, hierarchy: Hierarchy, count: int) -> ShotTable:
    """Each has one tag, and may show two more labels and one more event."""
    video, place = np.divmod(np.arange(count), SHOTS_PER_VIDEO)
    start = place * SHOT_SECONDS
    concept = random.choice(np.flatnonzero(~hierarchy.is_tag), count).astype(np.int32)
    tag = random.choice(np.flatnonzero(hierarchy.is_tag), count)
    event, other_event = random.integers(len(EVENTS), size=(2, count))
    doubted = random.integers(len(hierarchy), size=(2, count))
    return ShotTable(
        id=np.arange(count),
        video=video,
        start=start,
        end=start + SHOT_SECONDS,
        blend_start=start + SHOT_SECONDS,
        clear_from=start,
        keyframe_time=start,
        scene=place // 10,
        concept=concept,
        event=event,
        tags=_sets(len(hierarchy), tag),
        possible_concepts=_sets(len(hierarchy), concept, tag, *doubted),
        possible_events=_sets(len(EVENTS), event, other_event),
    )


def _sets(size: int, *members: Ints) -> Bytes:
    singles = bit_sets(np.eye(size, dtype=np.bool_))
    sets: Bytes = np.bitwise_or.reduce([singles[member] for member in members])
    return sets
