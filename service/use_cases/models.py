"""The picture models that a library can be mined with."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine

from catalog.errors import Refused, Unavailable, choose
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.vocabulary import Progress
from indexer.concepts.encoder import SIGLIP, Encoder
from indexer.mined import MinedVideo
from indexer.models import check_device
from retrieval.contents import Contents
from service.store.hierarchy import hierarchy_stamp, load_detectors, load_hierarchy
from service.store.videos import served_model
from service.use_cases.filing import Filer

if TYPE_CHECKING:
    from indexer.concepts.towers import Precision

# By the name that a run records.
_PRECISIONS: dict[str, "Precision"] = {SIGLIP.name: "int8", f"{SIGLIP.name}:fp32": "fp32"}

DEFAULT_MODEL = SIGLIP.name


class Models:
    """A library's encoders and its filer, each loaded once."""

    def __init__(self, engine: Engine, settings: Settings, given: Encoder | None = None) -> None:
        self.settings = settings
        self._engine = engine
        self._given = {given.name: given} if given else {}
        self._filer: tuple[int, Filer] | None = None

    def served(self) -> Encoder:
        """Of the model that is served now, which cannot change within `changing_content`."""
        with self._engine.connect() as connection:
            return self.encoder(served_model(connection))

    def encoder_of(self, contents: Contents) -> Encoder:
        """The one whose vectors may be compared with these, even if the model has just changed."""
        video = next(iter(contents.videos.values()), None)
        return self.encoder(video.model) if video else self.served()

    def encoder(self, model: str) -> Encoder:
        return self._given.get(model) or open_encoder(self.settings, model)

    def filer(self, connection: Connection) -> Filer:
        """For the committed hierarchy. The first one on a machine has to load the model."""
        stamp, kept = hierarchy_stamp(connection), self._filer
        if kept is None or kept[0] != stamp:
            stored, model = load_hierarchy(connection), served_model(connection)
            known = load_detectors(connection, model)
            kept = self._filer = stamp, Filer.of(stored, known, self.encoder(model))
        return kept[1]

    def filer_of(self, contents: Contents) -> Filer:
        """The one that filed these."""
        with self._engine.connect() as connection:
            filer = self.filer(connection)
        is_same_model = self.served() is self.encoder_of(contents)
        if not is_same_model or filer.stored.hierarchy.concepts != contents.hierarchy.concepts:
            raise Unavailable("the hierarchy or the model has just changed; try again")
        return filer


def parse_model(text: str) -> str:
    choices = {f"siglip_{precision}": model for model, precision in _PRECISIONS.items()}
    return choose("model", choices, text)


def open_encoder(settings: Settings, model: str) -> Encoder:
    """One per process and model."""
    if model not in _PRECISIONS:
        raise Refused(f"this library was mined with {model}, which this Shotbase does not have")
    return _encoder(settings.models, model, settings.threads, settings.device)


def mine_with(settings: Settings, model: str, path: Location, progress: Progress) -> MinedVideo:
    """The picture stage, for `Work.run`."""
    from indexer.mining import mine_video

    return mine_video(path, open_encoder(settings, model), progress)


@cache
def _encoder(folder: Path, model: str, threads: int | None, device: str) -> Encoder:
    check_device(device)
    encoder = Encoder(folder, precision=_PRECISIONS[model], threads=threads, device=device)
    encoder.name = model
    return encoder
