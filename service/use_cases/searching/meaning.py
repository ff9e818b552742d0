"""Search by meaning: the passages that answer a text, whatever their words or language."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Engine

from catalog.database import OUTAGES
from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.words.embedder import open_embedder
from retrieval.query.query import Reason
from retrieval.query.questions import least_likeness
from retrieval.scope import Scope
from retrieval.selection import Selection
from retrieval.words.keywords import Keywords
from retrieval.words.nearest import Near, nearest_passages
from service.store import passages as store
from service.store.passage_index import PassageIndex
from service.use_cases.mining.passages import Renewal, queue_renewals
from service.use_cases.sandbox import Work
from service.use_cases.searching.embeddings import embedding_of

_MOST_ANSWERS = 100
_FEWEST_TERMS = 2  # one word is a keyword, and nearly anything resembles it
# A search renews so much itself, as after an edit, and leaves the rest to workers.
_MOST_VIDEOS = 10
_MOST_TEXTS = 150
_PATIENCE = 3.0  # seconds, with another search's renewal, which may wait for a locked video

_log = logging.getLogger(__name__)


def has_meaning(keywords: Keywords) -> bool:
    """Whether other words could answer them."""
    return not keywords.quotes and len(keywords.terms) >= _FEWEST_TERMS


class Meanings:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.index = PassageIndex(engine, settings.data / "passages")
        self._engine, self._settings = engine, settings
        self._renewing = threading.Lock()
        self._queued: dict[int, int] = {}  # as `stale_videos` gave them

    def answers(
        self, scope: Scope, user: str, selection: Selection, text: str, *, exact: bool
    ) -> list[Near]:
        """One to a shot. Raises `Unavailable` if the model cannot be had."""
        if not (version := self._version()):
            return []
        embed = open_embedder(self._settings.models, patience=0).question
        vector = embedding_of(text, embed, user).result()
        segments = self.index.segments(version)
        nearest = nearest_passages(scope, selection, segments, vector, _MOST_ANSWERS, exact=exact)
        least = least_likeness(text)
        return list({one.row: one for one in reversed(nearest) if one.likeness >= least}.values())

    def reasons(self, answers: Sequence[Near]) -> list[Reason]:
        """An answer whose track has just gone has no text."""
        places = [(near.stamp, near.place) for near in answers]
        with self._engine.connect() as connection:
            texts = store.load_texts(connection, places) if places else {}
        found = (texts.get(place, ("", "")) for place in places)
        return [
            Reason("meaning", text, near.moment, kind, said=near.said)
            for near, (text, kind) in zip(answers, found, strict=True)
        ]

    def warm_up(self) -> None:
        """Load the model and the index, if there are any words, so that no search has to."""
        try:
            if version := self._version():
                self.index.segments(version)
                open_embedder(self._settings.models).question("a")
        except Unavailable as error:
            _log.warning("searches will leave out meaning: %s", error)

    def _version(self) -> int:
        """Of the passages, after renewing those that are stale. It is 0 if there are none."""
        if not self._settings.meaning:
            return 0
        with self._engine.connect() as connection:
            state = store.passage_state(connection)
        if not state.has_stale:
            return state.version
        if self._renewing.acquire(timeout=_PATIENCE):
            try:
                with suppress(*OUTAGES):  # a full disk must not stop searches
                    self._renew()
            finally:
                self._renewing.release()
        with self._engine.connect() as connection:
            return store.passage_state(connection).version

    def _renew(self) -> None:
        with self._engine.connect() as connection:
            stale = store.stale_videos(connection)
        left, room = dict(stale.items() - self._queued.items()), _MOST_TEXTS
        for video_id in list(left)[:_MOST_VIDEOS]:
            renewal = Renewal(self._engine, video_id)
            if len(renewal.new_texts) <= room:
                if renewal.new_texts:  # refuses, where embedding would wait for a download
                    open_embedder(self._settings.models, patience=0)
                renewal.run(self._settings.models, Work())
                room -= len(renewal.new_texts)
                del left[video_id]
        queue_renewals(self._engine, left)
        self._queued = dict(stale.items() & self._queued.items()) | left
