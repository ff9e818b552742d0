"""A user's threads of each kind. What is worked out for a scope goes when the scope does."""

from collections.abc import Hashable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary, proxy

from sqlalchemy import Engine

from catalog.revision import RevisionReader
from catalog.vocabulary import Level
from indexer.threads.cluster_threads import ClusterThreads
from indexer.threads.memo import Memo
from indexer.threads.options import ThreadOptions
from retrieval.contents import Contents
from retrieval.scope import Scope
from retrieval.threads.inputs import ThreadInputFactory
from retrieval.threads.timeline import TimeThreads
from retrieval.threads.windows import Locate, ThreadKind, locate_in
from service.store.hierarchy import detector_qualities
from service.store.thread_options import change_options, load_options
from service.store.words import words_version
from service.use_cases.actor import Actor
from service.use_cases.viewing.word_threads import WordThreads

_WORD_THREADS_KEPT = 128  # for each view; a screen of the SphereBrowser shows nine


class _ThreadsOfScope(NamedTuple):
    factory: ThreadInputFactory
    kinds: dict[ThreadKind, tuple[Hashable, Locate]]  # each with the version that it was made at


class Threads:
    def __init__(self, engine: Engine, revision: RevisionReader) -> None:
        self._engine, self._revision, self._memo = engine, revision, Memo()
        self._options_at = lru_cache(1)(partial(_options, engine))
        self._factories = WeakValueDictionary[Contents, ThreadInputFactory]()
        self._kept = WeakKeyDictionary[Scope, _ThreadsOfScope]()

    def of(self, scope: Scope, kind: ThreadKind) -> Locate:
        if (kept := self._kept.get(scope)) is None:
            contents = scope.contents
            factory = self._factories.get(contents) or ThreadInputFactory(contents, self._memo)
            self._factories[contents] = factory
            kept = self._kept[scope] = _ThreadsOfScope(factory, {})
        options = None if kind is ThreadKind.TIME else self._options_at(self._revision.read())
        words = None
        if kind is ThreadKind.WORDS:
            with self._engine.connect() as connection:
                words = words_version(connection)
        made = kept.kinds.get(kind)
        if made is None or made[0] != (options, words):
            locate = self._make(scope, kind, options, kept.factory)
            made = kept.kinds[kind] = (options, words), locate
        return made[1]

    def _make(
        self,
        scope: Scope,
        kind: ThreadKind,
        options: ThreadOptions | None,
        factory: ThreadInputFactory,
    ) -> Locate:
        """What it returns must not hold on to the scope."""
        found, by_air_time = scope.view.allows(Level.FIND), factory.timeline.by_air_time
        if options is None:
            return TimeThreads(factory.timeline, found).locate
        if kind is ThreadKind.WORDS:
            around = WordThreads(self._engine, proxy(scope), options, by_air_time)
            return partial(locate_in, lru_cache(_WORD_THREADS_KEPT)(around.thread_of))
        if kind is ThreadKind.VISUAL:
            inputs = factory.visual(found)
        else:
            with self._engine.connect() as connection:
                weights = detector_qualities(connection, scope.contents.hierarchy)
            inputs = factory.semantic(found, options, weights)
        return partial(
            locate_in, ClusterThreads(inputs, options, self._memo, by_air_time).thread_of
        )


def configure_threads(engine: Engine, actor: Actor, changes: Mapping[str, Any]) -> ThreadOptions:
    with engine.begin() as connection:
        if changes:
            change_options(connection, changes)
            actor.record(connection, "threads.configure", **changes)
        return load_options(connection)


def _options(engine: Engine, _revision: int) -> ThreadOptions:
    """Remembered for a revision, since every change raises it."""
    with engine.connect() as connection:
        return load_options(connection)
