"""From a video's keyframes and sound to the stored cues of each shot."""

from collections.abc import Mapping, Sequence

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.events.camera_views import number_views, voice_contrasts
from indexer.events.cues import Cue, ShotCues
from indexer.events.listening import ShotSound
from indexer.structure.labels import members
from indexer.structure.similarity import ShotFeatures


def shot_cues(
    features: ShotFeatures,
    keyframe_shots: Ints,
    cues: Mapping[Cue, Floats],
    sounds: Sequence[ShotSound],
) -> list[ShotCues]:
    """`cues` come from `keyframe_cues`, and `sounds` from `listen` on the same shots."""
    scores = np.column_stack([cues[cue] for cue in Cue])
    keyframes = members(keyframe_shots)
    views = number_views(features.semantic)
    contrasts = voice_contrasts(views, [sound.voice for sound in sounds])
    return [
        ShotCues(
            seconds=float(shot.span.duration),
            mean=_named(scores[rows].mean(axis=0)),
            peak=_named(scores[rows].max(axis=0)),
            view=view,
            audible=sound.audible,
            turns=sound.turns,
            voice_contrast=contrast,
        )
        for shot, rows, view, sound, contrast in zip(
            features.shots, keyframes, views, sounds, contrasts, strict=True
        )
    ]


def _named(scores: Floats) -> dict[str, float]:
    rounded = scores.round(2).tolist()
    return {cue.value: score for cue, score in zip(Cue, rounded, strict=True) if score}
