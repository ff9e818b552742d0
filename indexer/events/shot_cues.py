"""From a video's keyframes and sound to the stored cues of each shot."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats
from indexer.concepts.encoder import Encoder
from indexer.events.cues import Cue, ShotCues
from indexer.events.keyframe_cues import keyframe_cues
from indexer.events.listening import ShotSound
from indexer.events.looks import look_scores
from indexer.events.pictures import PictureMeasures
from indexer.events.views import number_views, voice_contrasts
from indexer.footage import Footage
from indexer.structure.labels import members


def shot_cues(
    footage: Footage[PictureMeasures], sounds: Sequence[ShotSound], encoder: Encoder
) -> list[ShotCues]:
    """`footage` was read with `measure_picture`, and `sounds` come from `listen` on its shots."""
    cues = keyframe_cues(footage.inspections, look_scores(footage.embeddings, encoder))
    scores = np.column_stack([cues[cue] for cue in Cue])
    keyframes = members(footage.keyframe_shots)
    views = number_views(footage.keyframes.mean_per_shot())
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
            footage.shots, keyframes, views, sounds, contrasts, strict=True
        )
    ]


def _named(scores: Floats) -> dict[str, float]:
    rounded = scores.round(2).tolist()
    return {cue.value: score for cue, score in zip(Cue, rounded, strict=True) if score}
