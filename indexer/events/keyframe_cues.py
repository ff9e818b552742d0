"""The cues of each keyframe: pixel measures, confirmed by concept scores (section 4.1).

A cue scores as its weakest condition, so a red car, which has the colour of blood and not the look
of surgery, scores nothing. The thresholds were chosen on the labelled stills and clips of
`python -m benchmarks events DATA` (docs/benchmarks/events.md).
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from catalog.arrays import Floats
from indexer.concepts.encoder import Encoder
from indexer.events.cues import Cue, rescaled
from indexer.events.pictures import PictureMeasures

FACE_CLOSE_UP = 0.1  # of the picture's area, as in the paper
SKIN_CLOSE_UP = 0.2
REGION = 0.03
LIT = 0.005

PEOPLE = ("person", "conversation", "lecturer")
MEDICAL = ("surgery", "skin", "treatment")

_SHARPNESS = 100  # logits per unit of cosine, near the scale at which SigLIP was trained


def keyframe_cues(
    measures: Sequence[PictureMeasures], classes: Mapping[str, Floats]
) -> dict[Cue, Floats]:
    """(keyframes,) scores for every cue, given the `prompt_scores` of the same keyframes."""

    def measured(name: str, threshold: float) -> Floats:
        return rescaled(np.array([getattr(m, name) for m in measures]), threshold, 1.3 * threshold)

    def looks_like(*names: str, threshold: float = 0.5) -> Floats:
        return rescaled(np.sum([classes[name] for name in names], axis=0), threshold)

    drawn = ("clip_art", "sketch")
    # The pictures on a slide draw the score to their subjects, so the flatter, the less it needs.
    slide = _any(
        _all(measured("flat", 0.25), looks_like("slide")),
        _all(
            measured("flat", 0.45),
            looks_like("slide", threshold=0.25),
            1 - looks_like(*PEOPLE, threshold=0.3),
        ),
    )
    line_work = _all(measured("flat", 0.65), 1 - measured("colourful", 0.005))
    skin = _all(measured("skin", REGION), looks_like(*PEOPLE, *MEDICAL))
    # The cascade misses profiles, and dark faces more than light ones: a clear look stands alone.
    face = _any(
        _all(measured("faces", 0.75), looks_like(*PEOPLE, threshold=0.1)),
        looks_like("person", "conversation", threshold=0.45),
    )
    cues = {
        Cue.SLIDE: slide,
        Cue.SCREEN: _all(measured("flat", 0.25), looks_like("screen")),
        Cue.CLIP_ART: _all(measured("flat", 0.2), 1 - line_work, looks_like(*drawn, threshold=0.4)),
        Cue.SKETCH: _all(line_work, 1 - slide, looks_like(*drawn, threshold=0.15)),
        # A slide that is not flat has been filmed in a room.
        Cue.LECTURER: _all(1 - slide, looks_like("lecturer", "slide", threshold=0.65)),
        Cue.FACE: face,
        Cue.FACE_CLOSE_UP: _all(face, measured("face", FACE_CLOSE_UP)),
        Cue.CONVERSATION: _any(
            _all(measured("faces", 1.5), looks_like("conversation", threshold=0.3)),
            looks_like("conversation"),
        ),
        Cue.SKIN: skin,
        Cue.SKIN_CLOSE_UP: _all(
            _any(measured("skin", SKIN_CLOSE_UP), measured("blood", SKIN_CLOSE_UP)),  # or inflamed
            looks_like("skin"),
        ),
        Cue.BLOOD: _all(measured("blood", REGION), looks_like("surgery")),
        # Gowns, drapes and black-and-white film show no colour, so again a clear look stands alone.
        Cue.PROCEDURE: _any(
            _all(skin, looks_like(*MEDICAL, threshold=0.6)), looks_like(*MEDICAL, threshold=0.8)
        ),
        Cue.SCAN: looks_like("scan", threshold=0.6),
    }
    lit = measured("lit", LIT)
    return {Cue.BLACK: 1 - lit, **{cue: _all(lit, scores) for cue, scores in cues.items()}}


def _all(*conditions: Floats) -> Floats:
    return np.asarray(np.min(conditions, axis=0))


def _any(*conditions: Floats) -> Floats:
    return np.asarray(np.max(conditions, axis=0))


def prompt_scores(embeddings: Floats, encoder: Encoder) -> dict[str, Floats]:
    """Zero-shot classification: for each class of prompts.yaml, (pictures,) its probability."""
    owners, prompts = _prompts(encoder)
    logits = _SHARPNESS * (embeddings @ prompts.T)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return {
        name: weights[:, owners == name].sum(axis=1) / weights.sum(axis=1) for name in set(owners)
    }


@lru_cache(1)
def _prompts(encoder: Encoder) -> tuple[NDArray[np.str_], Floats]:
    """The class of each phrase, and its embedding."""
    classes = yaml.safe_load(Path(__file__).with_name("prompts.yaml").read_bytes())
    owners = np.array([name for name, phrases in classes.items() for _ in phrases])
    return owners, encoder.embed_phrases([phrase for each in classes.values() for phrase in each])
