"""A caller's threads of each kind."""

from functools import lru_cache, partial
from weakref import proxy

import numpy as np
from sqlalchemy import Connection, select

from catalog.arrays import Floats
from catalog.database import consistent_read
from catalog.schema.concepts import concepts, detectors
from catalog.vocabulary import Level
from indexer.threads.cluster_threads import ClusterThreads, ThreadInput
from indexer.threads.options import ThreadOptions
from retrieval.contents import Contents
from retrieval.threads.inputs import ThreadInputFactory
from retrieval.threads.timeline import TimeThreads
from retrieval.threads.windows import Locate, ThreadKind, locate_in
from service.caller import Caller
from service.threads.words import WordThreads
from service.words.store import words_version

_WORD_THREADS_KEPT = 128  # for each view; a screen of the SphereBrowser shows nine


def time_threads(caller: Caller) -> Locate:
    found = caller.scope.view.allows(Level.FIND)
    return caller.library.threads.of(
        caller.scope, ThreadKind.TIME, None, lambda made: TimeThreads(made.timeline, found).locate
    )


def threads_of(caller: Caller, kind: ThreadKind) -> Locate:
    if kind is ThreadKind.TIME:
        return time_threads(caller)
    library, live = caller.library, caller.library.threads
    options, words = live.options_at(library.revision.read()), None
    if kind is ThreadKind.WORDS:
        with library.engine.connect() as connection:
            words = words_version(connection)

    def make(factory: ThreadInputFactory) -> Locate:
        by_air_time = factory.timeline.by_air_time
        if kind is ThreadKind.WORDS:
            around = WordThreads(library.engine, proxy(caller.scope), options, by_air_time)
            return partial(locate_in, lru_cache(_WORD_THREADS_KEPT)(around.thread_of))
        inputs = _inputs(caller, kind, options, factory)
        threads = ClusterThreads(inputs, options, live.memo, by_air_time)
        return partial(locate_in, threads.thread_of)

    return live.of(caller.scope, kind, (options, words), make)


def _inputs(
    caller: Caller, kind: ThreadKind, options: ThreadOptions, factory: ThreadInputFactory
) -> ThreadInput:
    library, scope = caller.library, caller.scope
    found = scope.view.allows(Level.FIND)
    if kind is ThreadKind.VISUAL:
        return factory.visual(found)
    with consistent_read(library.engine) as connection:
        weights = _detector_qualities(connection, scope.contents)
    return factory.semantic(found, options, weights)


def _detector_qualities(connection: Connection, contents: Contents) -> Floats:
    """By position; 1 where it has not been measured."""
    model = next(iter(contents.videos.values())).model
    query = select(concepts.c.path, detectors.c.quality).join(detectors).filter_by(model=model)
    qualities = {row.path: row.quality for row in connection.execute(query)}
    return np.array([qualities.get(concept.path, 1.0) for concept in contents.hierarchy.concepts])
