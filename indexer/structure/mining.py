"""From shots to groups, scenes and clustered scenes."""

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.structure.clustered_scenes import cluster_scenes
from indexer.structure.groups import correlations, group_starts, group_thresholds, merge_groups
from indexer.structure.labels import Structure, members, number_runs
from indexer.structure.scenes import scene_starts
from indexer.structure.similarity import ALIKE, ShotFeatures, Similarity, cosine


def mine_structure(features: ShotFeatures) -> Structure:
    """Find the scenes that are most coherent as a whole, then the groups inside them."""
    if not len(features):
        return Structure(*np.zeros((3, 0), np.intp))
    vectors, durations = features.appearance(), features.durations()
    similarity, alike = cosine(vectors), 1 - ALIKE * features.unrelated
    # Eq. 6 would cut the first shot off an A-B-A-B exchange; a match across it does not.
    matched = correlations(similarity, len(features)).match_across() > alike
    in_take = np.array([shot.continues_take for shot in features.shots])
    opens_scene = scene_starts(vectors, durations, features.unrelated, joined=matched & in_take)
    opens_group = opens_scene | ~matched
    scene_of_group = number_runs(opens_scene[opens_group])
    return _clustered(similarity, number_runs(opens_group), scene_of_group, durations, alike)


def mine_as_published(similarity: Similarity, durations: Floats) -> Structure:
    """ClassMiner section 3 to the letter: detect groups, then merge them into scenes."""
    around = correlations(similarity, len(durations))
    group = number_runs(group_starts(around, *group_thresholds(around)))
    scene_of_group = merge_groups(similarity, members(group))
    return _clustered(similarity, group, scene_of_group, durations, -np.inf)


def _clustered(
    similarity: Similarity, group: Ints, scene_of_group: Ints, durations: Floats, alike: float
) -> Structure:
    groups = members(group)
    scenes = [[groups[i] for i in inside] for inside in members(scene_of_group)]
    scene = scene_of_group[group]
    return Structure(
        group, scene, cluster_scenes(similarity, scenes, durations, alike=alike)[scene]
    )
