"""Videos that exist only as rows, for measuring a library of any size without mining it."""

import hashlib

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.hierarchy import Hierarchy
from catalog.shots import Shot
from catalog.videos import VideoFacts
from catalog.vocabulary import EVENTS, Event
from indexer.concepts.filing import Filing
from indexer.events.cues import ShotCues
from indexer.events.labels import EventLabels
from indexer.labelling import Labels
from indexer.mined import Keyframes, MinedShots, MinedVideo
from indexer.structure.labels import Structure
from indexer.structure.similarity import ShotFeatures
from indexer.structure.visual import COLOUR_BINS, TEXTURE_BINS
from service.library import Library
from service.store.hierarchy import load_hierarchy
from service.store.runs import add_run, save_labels
from service.store.transactions import changing_content
from service.store.videos import add_video

SHOT_SECONDS = 4.0
SHOTS_PER_VIDEO = 50

_SHOTS_PER_GROUP = 3
_SHOTS_PER_SCENE = 9


def video_name(number: int) -> str:
    return f"generated-{number}"


def generated_video(semantic: Floats) -> MinedVideo:
    """Shots of equal length with the given unit embeddings, and colours that follow from those."""
    rows = np.arange(len(semantic))
    starts = rows * SHOT_SECONDS
    ends = starts + SHOT_SECONDS
    shots = [
        Shot(round(25 * s), s, e, e) for s, e in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    colour, texture = np.square(semantic[:, :COLOUR_BINS]), np.square(semantic[:, -TEXTURE_BINS:])
    visual = np.hstack([_shares(colour), _shares(texture)])
    scenes = rows // _SHOTS_PER_SCENE
    mined = MinedShots(
        ShotFeatures(shots, visual, semantic),
        Structure(rows // _SHOTS_PER_GROUP, scenes, scenes),
        [ShotCues(SHOT_SECONDS, {}, {}, 0)] * len(shots),
    )
    facts = VideoFacts(shots[-1].end, 640, 360, has_sound=False, damage=None)
    return MinedVideo(facts, mined, Keyframes.of_frames(rows, starts, semantic), starts)


def certain_labels(hierarchy: Hierarchy, concept: Ints, event: Event = Event.OTHER) -> Labels:
    """Each shot is filed at its concept's position, with no tag and no doubt."""
    filed = np.eye(len(hierarchy), dtype=np.bool_)[concept]
    scores = np.array([hierarchy.subtree(position)[concept] for position in range(len(hierarchy))])
    events = np.full(len(concept), EVENTS.index(event))
    return Labels(
        Filing(concept, scores.T.astype(np.float32), np.zeros_like(filed), filed),
        EventLabels(events, np.eye(len(EVENTS), dtype=np.bool_)[events]),
        np.zeros(len(concept), np.bool_),
    )


def add_generated(library: Library, name: str, mined: MinedVideo, labels: Labels) -> int:
    """Returns the video's id, which follows from its name."""
    with changing_content(library.engine) as connection:
        digest = hashlib.sha256(name.encode()).hexdigest()
        video_id = add_video(connection, digest, name, mined.facts)
        run_id = add_run(connection, video_id, library.models.served().name, mined)
        save_labels(connection, run_id, load_hierarchy(connection), labels)
    return video_id


def _shares(weights: Floats) -> Floats:
    shares: Floats = (weights + 1e-9) / (weights + 1e-9).sum(axis=1, keepdims=True)
    return shares
