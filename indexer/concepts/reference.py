"""The frozen reference lexicon: what else a picture might show.

A concept is scored against these phrases and never against the library's other concepts, so adding
a concept moves no score. Editing them moves every score.
"""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from indexer.calibrations import NEWEST, Calibration
from indexer.concepts.encoder import Encoder

_BY_THEME = (
    "a photo; a video frame; a blurry picture; a black screen; a blank white image; a close-up",
    "an abstract pattern; a texture; a plain colour; a dark scene",
    "a person; a man; a woman; children; several people; hands at work; a body; an audience",
    "a person speaking; someone standing in a room; people walking; a player; a performer",
    "an indoor scene; an outdoor scene; a room; a kitchen; an office; a street; a house; a garden",
    "scenery; water; underwater; rocks; a cave; soil; snow; the night sky; fire; smoke; a plant",
    "a pet; wildlife; a fish; a small creature; a mushroom; a flower; a shell; fur; feathers",
    "a meal; a recipe; a snack; a sauce; a fruit; a drink; a piece of meat; uncooked chicken",
    "an automobile; a bicycle; an aircraft; a vessel; an engine; a machine; a tool; a gadget",
    "an object; a product; furniture; clothing; shoes; a toy; a container; jewellery; fabric",
    "a household item; an instrument; equipment; metal parts; plastic; wood; glass; clay; paint",
    "a document; a slide; a screenshot; a figure; a map; a logo; a sign; handwriting; a poster",
    "a drawing; an illustration; computer graphics; an animation; a game; a movie; a tv programme",
    "a hospital; a medical diagram; a radiology image; a microscope image",
    "human skin; a skin lesion",
    # A description that names a setting would match anything in that setting, but for these.
    "a presentation slide with a photo; a presentation slide with a photo of an animal",
    "a presentation slide with a photo of an object; a presentation slide with a photo of a person",
)
PHRASES = tuple(phrase for theme in _BY_THEME for phrase in theme.split("; "))

# The pinned checkpoint's exp(logit_scale) and logit_bias.
_LOGIT_SCALE = 117.3308
_LOGIT_BIAS = -12.9324

# A last member of the lexicon. Without it, any weak match wins on a picture that no phrase fits.
NONE_OF_THESE = -6.0


class Reference(NamedTuple):
    """A calibration, with the text embeddings that concepts compete with under it."""

    calibration: Calibration
    lexicon: Floats
    rivals: Floats


def embed_reference(encoder: Encoder, calibration: Calibration = NEWEST) -> Reference:
    return Reference(calibration, embed_lexicon(encoder), encoder.embed_phrases(calibration.rivals))


def embed_lexicon(encoder: Encoder) -> Floats:
    """(phrases, d). Only the first call on a machine runs the model."""
    return encoder.embed_phrases(PHRASES)


def siglip_logits(texts: Floats, pictures: Floats) -> Floats:
    """(texts, pictures): the model's own log-odds that the text is the picture's caption."""
    return (cosines(texts, pictures) * _LOGIT_SCALE + _LOGIT_BIAS).astype(np.float32)


def cosines(first: Floats, second: Floats) -> Floats:
    """Between unit vectors, in float64.

    A matrix product rounds by its shape. In float32, a picture on a threshold would be filed by
    how many others, and how many descriptions, were scored with it.
    """
    products: Floats = np.matmul(first, second.T, dtype=np.float64)
    return products


def cosine_of(logit: float) -> float:
    return (logit - _LOGIT_BIAS) / _LOGIT_SCALE


def reference_level(lexicon: Floats, pictures: Floats) -> Floats:
    """(pictures,): the logit that a description needs to be as likely as the whole lexicon."""
    logits = siglip_logits(lexicon, pictures)
    level: Floats = np.log(np.exp(logits, dtype=np.float64).sum(axis=0) + np.exp(NONE_OF_THESE))
    return level.astype(np.float32)
