"""Teaching a detector from pins and pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.arrays import Floats, Mask
from catalog.database import consistent_read
from catalog.errors import InvalidInput, Refused
from catalog.hierarchy import Hierarchy
from catalog.shots import Pin
from catalog.vocabulary import Event
from indexer.concepts.detector import embed_examples
from indexer.concepts.teaching import Training, train_detector
from service.store.pins import load_pins
from service.store.runs import load_keyframes
from service.store.videos import load_videos
from service.use_cases.actor import Actor
from service.use_cases.curating.hierarchy import adopt_detector
from service.use_cases.live_state import LiveState
from service.use_cases.models import Models

MAX_PICTURES = 1000


class Lesson(NamedTuple):
    """Labelled pictures from one source, which are held out together."""

    embeddings: Floats
    present: Mask


def teach(
    engine: Engine,
    models: Models,
    live: LiveState,
    actor: Actor,
    path: str,
    examples: Sequence[bytes],
    counter_examples: Sequence[bytes],
    *,
    adopt: bool,
) -> tuple[Training, Mask]:
    """The outcome, and for each picture that was learnt from, whether the concept is present."""
    if len(examples) + len(counter_examples) > MAX_PICTURES:
        raise InvalidInput(f"one training takes {MAX_PICTURES} pictures at most")
    encoder = models.served()
    with consistent_read(engine) as connection:
        filer = models.filer(connection)
        hierarchy = filer.stored.hierarchy
        position = hierarchy.position(path)
        lessons = list(_pinned_lessons(connection, hierarchy, position))
    concept = hierarchy.concepts[position]
    if position == hierarchy.unsorted:
        raise Refused(f'"{concept.path}" has no detector: it holds what fits nowhere else')
    for pictures, shown in (((*concept.examples, *examples), True), (counter_examples, False)):
        embedded = embed_examples(replace(concept, examples=tuple(pictures)), encoder)
        lessons += [Lesson(embedding[None], np.array([shown])) for embedding in embedded]
    if not lessons:
        raise Refused(f'"{concept.path}" has no pins or example pictures to learn from')

    embeddings, present = map(np.concatenate, zip(*lessons, strict=True))
    sources = np.repeat(np.arange(len(lessons)), [len(lesson.present) for lesson in lessons])
    reference = filer.scorer.reference
    training = train_detector(filer.detectors[position], reference, embeddings, present, sources)
    if adopt:
        if not training.improved:
            raise Refused(
                "the taught detector does no better on held-out pictures, so the old stays"
            )
        adopt_detector(engine, models, live, actor, filer, position, training.detector)
    return training, present


def _pinned_lessons(
    connection: Connection, hierarchy: Hierarchy, position: int
) -> Iterator[Lesson]:
    """A narrower concept's presence counts, and so does a broader one's absence."""
    by_video: dict[int, list[Pin]] = defaultdict(list)
    videos = load_videos(connection)
    for stored in load_pins(connection):
        pin = stored.pin
        if stored.by_manager:  # a detector serves every collection
            continue
        if stored.video_id in videos and not isinstance(pin.label, Event):
            broad, narrow = (position, pin.label) if pin.present else (pin.label, position)
            if hierarchy.subtree(broad)[narrow]:
                by_video[stored.video_id].append(pin)
    for video_id, pins in by_video.items():
        keyframes = load_keyframes(connection, videos[video_id].run_id)
        absent, present = np.zeros((2, len(keyframes.times)), np.bool_)
        for pin in pins:
            inside = (pin.opens.start <= keyframes.times) & (keyframes.times < pin.opens.end)
            (present if pin.present else absent)[inside] = True
        labelled = (present != absent) & keyframes.is_whole
        yield Lesson(keyframes.embeddings[labelled], present[labelled])
