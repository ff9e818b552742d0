"""The parts that one process holds open for a library. Adapters hand them to use cases."""

from sqlalchemy import Engine

from acl.audit_writer import AuditWriter
from acl.rate_limit import RateLimit
from catalog.revision import RevisionReader
from catalog.settings import Settings
from indexer.concepts.encoder import Encoder
from retrieval.descent import search as descent
from retrieval.words import withholding
from service.store.hierarchy import set_up_library
from service.store.sources import follow_data_folder
from service.use_cases.live_state import LiveState
from service.use_cases.models import DEFAULT_MODEL, Models
from service.use_cases.searching.meaning import Meanings
from service.use_cases.searching.search import Searcher
from service.use_cases.sharing.showing import Showings
from service.use_cases.sign_on import SignOn
from service.use_cases.video_files import VideoFiles
from service.use_cases.viewing.changes import Streams
from service.use_cases.viewing.remainders import SeenContents
from service.use_cases.viewing.threads import Threads


class Library:
    def __init__(self, engine: Engine, settings: Settings, encoder: Encoder | None = None) -> None:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        set_up_library(engine, DEFAULT_MODEL)
        with engine.begin() as connection:
            follow_data_folder(connection, settings.data)
        self.engine = engine
        self.settings = settings
        self.models = Models(engine, settings, encoder)
        self.models.served()  # refuses a library of an unknown model
        self.revision = RevisionReader(engine)
        self.live = LiveState(engine, settings.data / "index", SeenContents(engine, self.models))
        self.files = VideoFiles(engine, settings)
        self.meanings = Meanings(engine, settings)
        self.searcher = Searcher(engine, self.models, self.files, self.meanings)
        self.threads = Threads(engine, self.revision)
        self.sign_on = SignOn(engine, settings.sign_on)
        self.showings = Showings(engine, self.live)
        self.streams = Streams(engine)
        self.audit = AuditWriter(engine)
        self.rate_limit = RateLimit(settings.rate_limit, settings.shared)

    def close(self) -> None:
        self.live.index.close()
        self.meanings.index.close()
        self.audit.close()
        self.revision.close()

    def warm_up(self) -> None:
        """Load the index and compile the kernels, so that the first search does not."""
        self.live.contents()
        descent.warm_up()
        withholding.warm_up()
