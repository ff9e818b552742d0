"""A policy of any number of random rules, all of which bind the role `student`."""

import numpy as np

from acl.policy import WHOLE_VIDEO, Effect, Policy, Role, Rule, Target
from acl.view import GRANTS
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable
from catalog.vocabulary import EVENTS, Span


def generated_policy(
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
