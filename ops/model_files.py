"""Everything that mining and searching would otherwise download or convert on first use."""

from collections.abc import Iterator

import numpy as np

from catalog.hierarchy_file import default_hierarchy
from catalog.settings import Settings
from indexer.concepts.detector import build_detector
from indexer.concepts.encoder import PICTURE_SIDE, SIGLIP
from indexer.concepts.reference import embed_reference
from indexer.events.looks import look_scores
from indexer.words.whisper import WHISPER, converted_model
from service.models import open_encoder


def fetch_models(settings: Settings, model: str) -> Iterator[str]:
    """Uses each part once, which also proves that it runs. Yields its name beforehand."""
    encoder = open_encoder(settings, model)
    yield "the picture model"
    embedding = encoder.embed_picture(np.zeros((PICTURE_SIDE, PICTURE_SIDE, 3), np.uint8))
    yield "the text model"
    encoder.embed_text("a picture")
    yield "the phrases of the default hierarchy"
    embed_reference(encoder)
    look_scores(embedding[np.newaxis], encoder)
    for concept in default_hierarchy().concepts:
        build_detector(concept, encoder)
    if settings.speech:
        yield "the speech model"
        converted_model(settings.models)


def download_weights() -> None:
    """Of the picture and text model, which every job needs."""
    for filename in ("tokenizer.json", "model.safetensors"):
        SIGLIP.download(filename)


def missing_models(settings: Settings) -> list[str]:
    siglip = SIGLIP.folder(settings.models)
    present = {
        "picture": any(siglip.glob("picture-*.onnx")),
        "text": any(siglip.glob("text-*.onnx")) and (siglip / "tokenizer.json").exists(),
        "speech": not settings.speech or any(WHISPER.folder(settings.models).glob("[!.]*/")),
    }
    return [name for name, is_there in present.items() if not is_there]
