"""The hierarchy with its counts and visual summaries (ClassMiner, section 2)."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.errors import InvalidInput
from catalog.hierarchy import ROOT
from catalog.vocabulary import EVENTS, Event, Level
from retrieval.concept_expression import under_concept
from retrieval.contents import Contents
from retrieval.ranking import Ranking, top
from retrieval.scope import Scope

MAX_REPRESENTATIVES = 20

_CANDIDATES = 2000  # the clearest cases, among which representatives are chosen


class BrowsedNode(NamedTuple):
    position: int
    event: Event | None
    shots: int
    representatives: Ints  # rows


class Branch(NamedTuple):
    """A node and what stands directly below it. Empty nodes are left out."""

    node: BrowsedNode
    children: list[BrowsedNode]
    scene_nodes: list[BrowsedNode]
    tags: list[BrowsedNode]


_kept: WeakKeyDictionary[Scope, dict[tuple[int, int], Branch]] = WeakKeyDictionary()


def browse(scope: Scope, position: int, representatives: int) -> Branch:
    """It reads every shot's labels, so it is worked out once for all who share the scope."""
    if representatives > MAX_REPRESENTATIVES:
        raise InvalidInput(f"a node has {MAX_REPRESENTATIVES} representatives at most")
    branches = _kept.setdefault(scope, {})
    if (position, representatives) not in branches:
        branches[position, representatives] = _branch(scope, position, representatives)
    return branches[position, representatives]


def _branch(scope: Scope, position: int, representatives: int) -> Branch:
    contents, hierarchy = scope.contents, scope.contents.hierarchy
    here = scope.view.allows(Level.FIND)
    if position != ROOT:
        here = here & under_concept(contents, position)

    def node(at: int, mask: Mask, event: Event | None = None) -> BrowsedNode:
        rows = np.flatnonzero(mask)
        return BrowsedNode(at, event, len(rows), _summary(contents, at, rows, representatives))

    def below(positions: list[int]) -> list[BrowsedNode]:
        nodes = (node(at, here & under_concept(contents, at)) for at in positions)
        return [child for child in nodes if child.shots]

    by_event = (node(position, here & (contents.shots.event == i), e) for i, e in enumerate(EVENTS))
    return Branch(
        node(position, here),
        below([child for child in hierarchy.children(position) if not hierarchy.is_tag[child]]),
        [scene_node for scene_node in by_event if scene_node.shots],
        below(np.flatnonzero(hierarchy.is_tag).tolist()),
    )


def _summary(contents: Contents, position: int, rows: Ints, count: int) -> Ints:
    """The clearest shots, taking turns among videos so that one cannot fill the summary."""
    if count == 0 or len(rows) == 0:
        return rows[:0]
    scores = np.zeros(len(rows)) if position == ROOT else contents.scores_of(rows, position)
    rows = top(contents, Ranking(rows, scores), _CANDIDATES).rows
    videos = contents.shots.video[rows]
    by_video = np.argsort(videos, kind="stable")
    turn = np.empty(len(rows), np.intp)
    turn[by_video] = np.arange(len(rows)) - videos[by_video].searchsorted(videos[by_video])
    return rows[np.argsort(turn, kind="stable")[:count]]
