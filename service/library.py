"""Everything that one process holds open for a library."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine

from acl.audit_writer import AuditWriter
from catalog.database import Lock, hold
from catalog.hierarchy_file import default_hierarchy
from catalog.revision import RevisionReader, bump_revision
from catalog.settings import Settings
from indexer.concepts.encoder import Encoder
from retrieval.contents import Contents
from retrieval.descent import search as descent
from retrieval.media.cache import MediaCache
from retrieval.words import withholding
from service.mining.filing import Filer
from service.models import DEFAULT_MODEL, open_encoder
from service.state import LiveState
from service.store.detectors import load_detectors
from service.store.hierarchy import (
    hierarchy_stamp,
    hierarchy_version,
    load_hierarchy,
    save_concepts,
    set_hierarchy_version,
)
from service.store.videos import served_model
from service.threads.live import LiveThreads
from service.traffic.rate_limit import RateLimit


class Library:
    def __init__(self, engine: Engine, settings: Settings, encoder: Encoder | None = None) -> None:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = engine
        self.settings = settings
        self._given_encoders = {encoder.name: encoder} if encoder else {}
        self.encoder_for(_set_up(engine))  # refuses a library of an unknown model
        self.revision = RevisionReader(engine)
        self.live = LiveState(engine, settings.data / "index")
        self.media = MediaCache(settings.data / "media")
        self.threads = LiveThreads(engine)
        self.audit = AuditWriter(engine)
        self.rate_limit = RateLimit(settings.rate_limit)
        self._filer: tuple[int, Filer] | None = None

    def close(self) -> None:
        self.live.index.wait()
        self.audit.close()
        self.revision.close()

    def warm_up(self) -> None:
        """Load the index and compile the kernels, so that the first search does not."""
        self.live.at(self.revision.read())
        descent.warm_up()
        withholding.warm_up()

    @property
    def encoder(self) -> Encoder:
        """Of the model that is served now, which cannot change within `changing_content`."""
        with self.engine.connect() as connection:
            return self.encoder_for(served_model(connection))

    def encoder_of(self, contents: Contents) -> Encoder:
        """The one whose vectors may be compared with these, even if the model has just changed."""
        video = next(iter(contents.videos.values()), None)
        return self.encoder_for(video.model) if video else self.encoder

    def encoder_for(self, model: str) -> Encoder:
        return self._given_encoders.get(model) or open_encoder(self.settings, model)

    def filer(self, connection: Connection) -> Filer:
        """For the committed hierarchy. The first one on a machine has to load the model."""
        stamp, kept = hierarchy_stamp(connection), self._filer
        if kept is None or kept[0] != stamp:
            stored, model = load_hierarchy(connection), served_model(connection)
            known = load_detectors(connection, model)
            kept = self._filer = stamp, Filer.of(stored, known, self.encoder_for(model))
        return kept[1]

    @contextmanager
    def changing_content(self, *, alone: bool = False) -> Iterator[Connection]:
        """A transaction that adds, removes or re-files videos, under a hierarchy that holds still.

        To change the hierarchy, a transaction must be `alone`.
        """
        with self.engine.begin() as connection:
            hold(connection, Lock.FILING, shared=not alone)
            yield connection
            bump_revision(connection, content=True)


def _set_up(engine: Engine) -> str:
    """Give a new library the default hierarchy and model. Returns the library's model."""
    with engine.begin() as connection:
        hold(connection, Lock.SCHEMA)
        if hierarchy_version(connection) == 0:
            save_concepts(connection, default_hierarchy(), kept={})
            set_hierarchy_version(connection, 1, model=DEFAULT_MODEL)
        return served_model(connection)
