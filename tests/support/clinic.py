"""A small hierarchy, and videos that the real detectors file exactly as a test says."""

import numpy as np

from catalog.arrays import unit_rows
from catalog.hierarchy_file import parse_hierarchy
from catalog.vocabulary import Event
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.reference import embed_lexicon
from service.store.transactions import changing_content
from service.store.videos import lock_video
from tests.support.planted_videos import PlantedShot, install_hierarchy, numbered_video, plant

HIERARCHY = """
concepts:
  medicine:
    descriptions: medical care
    children:
      surgery: a surgical operation
      scan: a mammogram
  sport: a football match
tags:
  blood: bleeding
"""
_DESCRIPTIONS = {
    "medicine": "medical care",
    "medicine/surgery": "a surgical operation",
    "medicine/scan": "a mammogram",
    "sport": "a football match",
    "blood": "bleeding",
    "food": "a bowl of soup",  # for a test to add
}
_PLAIN_LOOK = 2  # its cues suggest no event


class Clinic:
    """Fills an empty library. A shot shows a concept, or `strange`, which no description fits."""

    def __init__(self, library, folder):
        self.library, self.folder = library, folder
        self.files = {}
        install_hierarchy(library, parse_hierarchy(HIERARCHY, "clinic", bytes)[0])
        encoder = library.models.served()
        strange = unit_rows(np.random.default_rng(0).normal(size=(1, DIMENSIONS)))
        described = encoder.embed_phrases(list(_DESCRIPTIONS.values()))
        # Each of these is at right angles to every text but its own.
        duals = np.linalg.pinv(np.vstack([described, strange, embed_lexicon(encoder)])).T
        self.showing = dict(zip([*_DESCRIPTIONS, "strange"], unit_rows(duals), strict=False))

    def add(self, name, shows, collection="", **options):
        """Four shots of a second each."""
        shots = [
            PlantedShot(
                0,
                float(second),
                second + 1.0,
                "unsorted",
                Event.OTHER,
                collection=collection,
                look=_PLAIN_LOOK,
            )
            for second in range(4)
        ]
        video = numbered_video(len(self.files), name, shots, **options)
        vectors = [self.showing[path] for path in shows]
        self.files[name] = plant(self.library, video, self.folder, vectors)
        with changing_content(self.library.engine) as connection:
            stored = lock_video(connection, int(video.id, 16))
            self.library.models.filer(connection).refile(connection, stored)
        return video


def filed(client, video):
    """The concept of each shot that the client may find, by the second at which it starts."""
    return {int(shot.start): shot.concept for shot in client.video(video).outline.shots}
