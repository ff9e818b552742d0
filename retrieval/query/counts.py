"""How many of some shots each concept, tag and event has."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints
from catalog.shot_table import intersects
from catalog.vocabulary import EVENTS
from retrieval.contents import Contents


class Counts(NamedTuple):
    """By name, with no zeros. Each is what the filter of that name would leave."""

    shots: int
    concepts: dict[str, int]
    tags: dict[str, int]
    events: dict[str, int]


def count_shots(contents: Contents, rows: Ints) -> Counts:
    hierarchy, shots = contents.hierarchy, contents.shots
    filed = np.bincount(shots.concept[rows], minlength=len(hierarchy))
    tag_sets = shots.tags[rows]
    by_event = np.bincount(shots.event[rows], minlength=len(EVENTS)).tolist()
    events = {event.value: count for event, count in zip(EVENTS, by_event, strict=True) if count}
    counts = Counts(len(rows), {}, {}, events)
    for position, concept in enumerate(hierarchy.concepts):
        subtree = hierarchy.subtree(position)
        members = intersects(tag_sets, subtree) if concept.is_tag else filed[subtree]
        if count := int(members.sum()):
            (counts.tags if concept.is_tag else counts.concepts)[concept.path] = count
    return counts
