"""How long a view takes to compile, for a large library and a large policy."""

import statistics
from datetime import UTC, datetime
from time import perf_counter

import numpy as np

from acl.policy import WHOLE_VIDEO, Effect, Policy, Principal, Role, Rule, Target
from acl.view import GRANTS, compile_view
from catalog.arrays import Bytes, Ints
from catalog.hierarchy import Hierarchy
from catalog.hierarchy_file import default_hierarchy
from catalog.shot_table import ShotTable, bit_sets
from catalog.vocabulary import EVENTS, Level, Span
from ops.bench import Row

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
        policy = synthetic_policy(random, hierarchy, table, rules, on_videos)
        seconds = []
        for _ in range(repeats):
            start = perf_counter()
            view = compile_view(policy, VIEWER, hierarchy, table, datetime.now(UTC), held_videos=())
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
        keyframe_time=start,
        scene=place // 10,
        concept=concept,
        event=event,
        tags=_sets(len(hierarchy), tag),
        possible_concepts=_sets(len(hierarchy), concept, tag, *doubted),
        possible_events=_sets(len(EVENTS), event, other_event),
    )


def synthetic_policy(
    random: np.random.Generator,
    hierarchy: Hierarchy,
    shots: ShotTable,
    count: int,
    on_videos: float,
) -> Policy:
    """Allows and denies in turn. The share `on_videos` is on ranges, and the rest on labels."""
    concepts, tags = (
        [concept.path for concept in hierarchy.concepts if concept.is_tag == is_tag]
        for is_tag in (False, True)
    )
    rules = []
    for number in range(count):
        effect = Effect.DENY if number % 2 else Effect.ALLOW
        if random.random() < on_videos:
            row = random.integers(len(shots))
            span = Span(float(shots.start[row]), float(shots.start[row]) + 60)
            target = Target(video=int(shots.video[row]), span=span if number % 3 else WHOLE_VIDEO)
        else:
            tag = str(random.choice(tags)) if effect is Effect.DENY else None
            event = EVENTS[random.integers(len(EVENTS))] if number % 3 else None
            target = Target(str(random.choice(concepts)), tag, event)
        rules.append(Rule(effect, target, GRANTS[random.integers(len(GRANTS))], ("student",)))
    return Policy((Role("student"),), tuple(rules))


def _sets(size: int, *members: Ints) -> Bytes:
    singles = bit_sets(np.eye(size, dtype=np.bool_))
    sets: Bytes = np.bitwise_or.reduce([singles[member] for member in members])
    return sets
