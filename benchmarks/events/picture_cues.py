"""Each picture cue against the labelled stills, with video frames among the negatives."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.events.scenes import pictures_of
from benchmarks.events.sources import excerpts, stills
from benchmarks.recordings import Half
from catalog.arrays import Floats, Mask, Picture
from indexer.calibrations import NEWEST
from indexer.concepts.encoder import Encoder
from indexer.events.cues import HOLDS, Cue
from indexer.events.keyframe_cues import keyframe_cues, prompt_scores
from indexer.events.pictures import measure_picture
from indexer.media.stills import read_picture

_MAY_SHOW_FACES = ("photo", "general", "food", "sport", "lecturer")  # their labels do not say

# For each cue: the labels that have it, and the labels that are left out.
_TRUTH: dict[Cue, tuple[Sequence[str], Sequence[str]]] = {
    Cue.SLIDE: (["slide"], ["lecturer"]),
    Cue.CLIP_ART: (["clipart"], []),
    Cue.SKETCH: (["sketch"], []),
    Cue.FACE: (["face", "head", "pair"], _MAY_SHOW_FACES),
    Cue.FACE_CLOSE_UP: (["face"], ["head", "pair"]),
    Cue.SKIN_CLOSE_UP: (["skin"], []),
    Cue.BLOOD: (["surgery", "endoscopy"], []),
}

# Six of the ten tones of the Monk Skin Tone Scale (Ellis Monk and Google, CC BY 4.0).
SKIN_TONES = {2: "f3e7db", 5: "d7bd96", 6: "a07e56", 7: "825c43", 8: "604134", 9: "3a312a"}


def cue_rows(data: Path, half: Half, encoder: Encoder) -> list[dict[str, object]]:
    labelled = [(e["label"], read_picture(e["path"].read_bytes())) for e in stills(data, half)]
    labelled += [(role, pictures_of(source)[-1]) for role, source in excerpts(data, half)]
    labels = np.array([label for label, _ in labelled])
    scores = _scores([picture for _, picture in labelled], encoder)
    rows = []
    for cue, (positive, unknown) in _TRUTH.items():
        known = ~np.isin(labels, unknown)
        rows.append(_row(cue, np.isin(labels, positive)[known], (scores[cue] >= HOLDS)[known]))
    return rows


def skin_tone_rows(data: Path, half: Half, encoder: Encoder) -> list[dict[str, object]]:
    """Recall on the skin stills, recoloured so that their median colour is each tone in turn."""
    skin = [
        read_picture(e["path"].read_bytes()) for e in stills(data, half) if e["label"] == "skin"
    ]
    rows: list[dict[str, object]] = []
    for tone, colour in SKIN_TONES.items():
        scores = _scores([recoloured(picture, colour) for picture in skin], encoder)
        either = np.maximum(scores[Cue.SKIN_CLOSE_UP], scores[Cue.PROCEDURE])
        rows.append(
            {
                "monk_tone": tone,
                "pictures": len(skin),
                "skin_close_up": round(float((scores[Cue.SKIN_CLOSE_UP] >= HOLDS).mean()), 3),
                "procedure": round(float((scores[Cue.PROCEDURE] >= HOLDS).mean()), 3),
                "possible": round(float((either >= NEWEST.event_doubt).mean()), 3),
            }
        )
    return rows


def recoloured(picture: Picture, colour: str) -> Picture:
    gains = np.array(list(bytes.fromhex(colour))) / np.median(picture, axis=(0, 1))
    return np.asarray((picture * gains).clip(0, 255), np.uint8)


def _scores(pictures: Sequence[Picture], encoder: Encoder) -> dict[Cue, Floats]:
    embeddings = np.array([encoder.embed_picture(picture) for picture in pictures])
    return keyframe_cues(list(map(measure_picture, pictures)), prompt_scores(embeddings, encoder))


def _row(cue: Cue, truth: Mask, found: Mask) -> dict[str, object]:
    right, positives, detected = (int(mask.sum()) for mask in (truth & found, truth, found))
    return {
        "cue": cue,
        "positives": positives,
        "negatives": len(truth) - positives,
        "precision": round(right / max(detected, 1), 3),
        "recall": round(right / max(positives, 1), 3),
        "f1": round(2 * right / max(positives + detected, 1), 3),
    }
