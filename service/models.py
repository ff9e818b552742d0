"""The picture models that a library can be mined with."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.errors import Refused, choose
from catalog.settings import Settings
from catalog.vocabulary import Progress
from indexer.concepts.encoder import SIGLIP, Encoder
from indexer.mined import MinedVideo
from indexer.models import check_device

if TYPE_CHECKING:
    from indexer.concepts.towers import Precision

# By the name that a run records.
_PRECISIONS: dict[str, "Precision"] = {SIGLIP.name: "int8", f"{SIGLIP.name}:fp32": "fp32"}

DEFAULT_MODEL = SIGLIP.name


def parse_model(text: str) -> str:
    choices = {f"siglip_{precision}": model for model, precision in _PRECISIONS.items()}
    return choose("model", choices, text)


def open_encoder(settings: Settings, model: str) -> Encoder:
    """One per process and model."""
    if model not in _PRECISIONS:
        raise Refused(f"this library was mined with {model}, which this Shotbase does not have")
    return _encoder(settings.models, model, settings.threads, settings.device)


def mine_with(settings: Settings, model: str, path: Path, progress: Progress) -> MinedVideo:
    """The picture stage, for `Work.run`."""
    from indexer.mining import mine_video

    return mine_video(path, open_encoder(settings, model), progress)


@cache
def _encoder(folder: Path, model: str, threads: int | None, device: str) -> Encoder:
    check_device(device)
    encoder = Encoder(folder, precision=_PRECISIONS[model], threads=threads, device=device)
    encoder.name = model
    return encoder
