"""Everything that mining and searching would otherwise download or convert on first use."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from catalog.errors import Unavailable
from catalog.hierarchy_file import default_hierarchy
from catalog.settings import Settings
from indexer.concepts.detector import build_detector
from indexer.concepts.encoder import PICTURE_SIDE, SIGLIP
from indexer.concepts.reference import embed_reference
from indexer.events.keyframe_cues import prompt_scores
from indexer.masks.face_model import YUNET, face_model
from indexer.models import PublishedModel
from indexer.words.embedder import GRANITE, is_converted, open_embedder
from indexer.words.whisper.files import converted, converted_folder, speech_models
from service.use_cases.models import open_encoder


def fetch_models(settings: Settings, model: str, announce: Callable[[str], None]) -> None:
    """Uses each part once, which also proves that it runs."""
    encoder = open_encoder(settings, model)
    announce(f"Preparing the picture model, from {SIGLIP.repository} (813 MB to download, once)")
    embedding = encoder.embed_picture(np.zeros((PICTURE_SIDE, PICTURE_SIDE, 3), np.uint8))
    announce("Preparing the text model")
    encoder.embed_text("a picture")
    announce("Preparing the phrases of the default hierarchy, which takes a minute")
    embed_reference(encoder)
    prompt_scores(embedding[np.newaxis], encoder)
    for concept in default_hierarchy().concepts:
        build_detector(concept, encoder)
    for whisper in _speech_models(settings):
        announce(f"Preparing the speech model {whisper.repository}")
        converted(whisper, settings.models)
    if settings.meaning:
        announce(f"Preparing the model for meaning, from {GRANITE.repository} (660 MB)")
        open_embedder(settings.models).question("a question")


def fetch_face_model(settings: Settings, announce: Callable[[str], None]) -> None:
    """Only masks on faces need it, so a failure is told and not raised."""
    from indexer.masks.finders import FaceFinder

    announce(f"Preparing the face model, from {settings.face_model or YUNET.repository}")
    try:
        FaceFinder(face_model(settings), threads=1)
    except Unavailable as error:
        announce(f"Left out the face model, which only masks on faces need: {error}")


def fetch_if_new(settings: Settings, model: str, announce: Callable[[str], None]) -> None:
    """What every job needs. Left to the jobs, it would look like a hang, or fail once for each."""
    but_words = replace(settings, speech=False, meaning=False)
    if missing_models(but_words):
        fetch_models(but_words, model, announce)


def missing_models(settings: Settings) -> list[str]:
    siglip = SIGLIP.folder(settings.models)
    present = {
        "picture": any(siglip.glob("picture-*.onnx")),
        "text": any(siglip.glob("text-*.onnx")) and (siglip / "tokenizer.json").exists(),
        "speech": all(
            converted_folder(model, settings.models).exists() for model in _speech_models(settings)
        ),
        "meaning": not settings.meaning or is_converted(settings.models),
    }
    return [name for name, is_there in present.items() if not is_there]


def _speech_models(settings: Settings) -> list[PublishedModel]:
    return speech_models(settings.speech_model) if settings.speech else []
