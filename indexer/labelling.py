"""The scene node of each shot. Redone from stored data when pins or the hierarchy change."""

from collections.abc import Sequence
from dataclasses import dataclass

from catalog.arrays import Mask
from catalog.shots import Pin
from indexer.concepts.filing import Filing, file_shots
from indexer.concepts.scorer import Scorer
from indexer.events.labels import EventLabels, label_shots
from indexer.mined import Keyframes, MinedShots


@dataclass(frozen=True, slots=True)
class Labels:
    filing: Filing
    events: EventLabels
    event_is_pinned: Mask  # a pin overruled the detector


def label_video(
    scorer: Scorer, shots: MinedShots, keyframes: Keyframes, pins: Sequence[Pin]
) -> Labels:
    spans, scenes, calibration = shots.spans, shots.structure.scene, scorer.calibration
    detected = label_shots(shots.cues, spans, scenes, (), calibration)
    events = label_shots(shots.cues, spans, scenes, pins, calibration) if pins else detected
    filing = file_shots(
        scorer, keyframes.embeddings, keyframes.shots, spans, scenes, pins, keyframes.is_whole
    )
    return Labels(filing, events, events.event != detected.event)
