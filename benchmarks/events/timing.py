"""The time that events add to mining."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.manifest import read_manifest
from catalog.errors import InvalidInput
from indexer.concepts.encoder import Encoder
from indexer.events.labels import label_shots
from indexer.footage import read_footage
from indexer.mining import mine_video
from indexer.structure.mining import mine_structure


def timing_rows(data: Path, encoder: Encoder) -> list[dict[str, object]]:
    """Shots, embeddings and structure alone, then with events, on the clips with most speech.

    A first run, which is not timed, pays for the imports.
    """
    clips = [e["path"] for e in read_manifest(data, "dialog", "lecture") if e["has_audio"]]
    if not clips:
        raise InvalidInput(f"{data} has no dialog or lecture clips with sound")
    _with_events(clips[0], encoder)
    runs = [[_seconds(mine, c, encoder) for mine in (_without_events, _with_events)] for c in clips]
    return [
        {
            "clock": clock,
            "without_events_s": round(plain, 2),
            "with_events_s": round(full, 2),
            "added": round(full / plain - 1, 3),
        }
        for clock, plain, full in zip(("wall", "cpu"), *np.sum(runs, axis=0).tolist(), strict=True)
    ]


def _without_events(path: Path, encoder: Encoder) -> None:
    mine_structure(read_footage(path, encoder.embed_picture, lambda _: None).features())


def _with_events(path: Path, encoder: Encoder) -> None:
    shots = mine_video(path, encoder).shots
    label_shots(shots.cues, shots.spans, shots.structure.scene)


def _seconds(
    mine: Callable[[Path, Encoder], None], path: Path, encoder: Encoder
) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    mine(path, encoder)
    return time.perf_counter() - wall, time.process_time() - cpu
