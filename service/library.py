"""Everything that one process holds open for a library."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from sqlalchemy import Connection, Engine, select, update

from acl.audit_writer import AuditWriter
from acl.tokens import Credential, authenticate
from catalog import schema
from catalog.database import Lock, hold
from catalog.errors import Refused
from catalog.hierarchy_file import default_hierarchy
from catalog.revision import RevisionReader, bump_revision
from catalog.settings import Settings
from indexer.concepts.encoder import Encoder
from retrieval.descent.search import warm_up
from retrieval.media.cache import MediaCache
from service.filing import Filer
from service.state import LiveState
from service.store.detectors import load_detectors
from service.store.hierarchy import hierarchy_version, load_hierarchy, save_concepts

_CREDENTIALS_KEPT = 4096


class Library:
    def __init__(self, engine: Engine, settings: Settings, encoder: Encoder | None = None) -> None:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = engine
        self.settings = settings
        self.encoder = encoder or Encoder(settings.models)
        _set_up(engine, self.encoder.name)
        self.revision = RevisionReader(engine)
        self.live = LiveState(engine, settings.data / "index")
        self.media = MediaCache(settings.data / "media")
        self.audit = AuditWriter(engine)
        self.credential = lru_cache(_CREDENTIALS_KEPT)(partial(_credential, engine))
        self._filer: Filer | None = None

    def close(self) -> None:
        self.live.index.wait()
        self.audit.close()
        self.revision.close()

    def warm_up(self) -> None:
        """Load the index and compile the descent, so that the first search does not."""
        self.live.at(self.revision.read())
        warm_up()

    def filer(self, connection: Connection) -> Filer:
        """For the committed hierarchy. The first one on a machine has to load the model."""
        filer = self._filer
        if filer is None or filer.stored.version != hierarchy_version(connection):
            stored = load_hierarchy(connection)
            known = load_detectors(connection, self.encoder.name)
            filer = self._filer = Filer.of(stored, known, self.encoder)
        return filer

    @contextmanager
    def changing_content(self, *, alone: bool = False) -> Iterator[Connection]:
        """A transaction that adds, removes or re-files videos, under a hierarchy that holds still.

        To change the hierarchy, a transaction must be `alone`.
        """
        with self.engine.begin() as connection:
            hold(connection, Lock.FILING, shared=not alone)
            yield connection
            bump_revision(connection, content=True)


def _credential(engine: Engine, _revision: int, token: str) -> Credential:
    """Remembered for one revision, since every revocation raises it."""
    with engine.connect() as connection:
        return authenticate(connection, token)


def _set_up(engine: Engine, model: str) -> None:
    """Give a new library the default hierarchy."""
    counters = schema.library.library
    with engine.begin() as connection:
        hold(connection, Lock.SCHEMA)
        if hierarchy_version(connection) == 0:
            save_concepts(connection, default_hierarchy(), kept={})
            connection.execute(update(counters).values(hierarchy_version=1, model=model))
        served = connection.scalar(select(counters.c.model))
    if served != model:
        raise Refused(f"this library was mined with {served}, and this Shotbase runs {model}")
