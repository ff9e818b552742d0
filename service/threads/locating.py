"""A caller's threads of each kind."""

from functools import lru_cache, partial
from weakref import proxy

import numpy as np
from sqlalchemy import Connection, select

from catalog.arrays import Floats
from catalog.database import consistent_read
from catalog.schema.concepts import concepts, detectors
from catalog.vocabulary import Level
from indexer.threads.cluster_threads import ClusterThreads, Material
from indexer.threads.recipe import Recipe
from retrieval.contents import Contents
from retrieval.threads.materials import Materials
from retrieval.threads.stretches import Kind, Locate, locate_in
from retrieval.threads.timeline import TimeThreads
from service.caller import Caller
from service.threads.words import WordThreads
from service.words.store import words_version

_WORD_THREADS_KEPT = 128  # for each view; a screen of the SphereBrowser shows nine


def time_threads(caller: Caller) -> Locate:
    found = caller.scope.view.allows(Level.FIND)
    return caller.library.threads.of(
        caller.scope, Kind.TIME, None, lambda made: TimeThreads(made.timeline, found).locate
    )


def threads_of(caller: Caller, kind: Kind) -> Locate:
    if kind is Kind.TIME:
        return time_threads(caller)
    library, live = caller.library, caller.library.threads
    recipe, words = live.recipe_at(library.revision.read()), None
    if kind is Kind.WORDS:
        with library.engine.connect() as connection:
            words = words_version(connection)

    def make(materials: Materials) -> Locate:
        by_air_time = materials.timeline.by_air_time
        if kind is Kind.WORDS:
            around = WordThreads(library.engine, proxy(caller.scope), recipe, by_air_time)
            return partial(locate_in, lru_cache(_WORD_THREADS_KEPT)(around.thread_of))
        material = _material(caller, kind, recipe, materials)
        threads = ClusterThreads(material, recipe, live.memo, by_air_time)
        return partial(locate_in, threads.thread_of)

    return live.of(caller.scope, kind, (recipe, words), make)


def _material(caller: Caller, kind: Kind, recipe: Recipe, materials: Materials) -> Material:
    library, scope = caller.library, caller.scope
    found = scope.view.allows(Level.FIND)
    if kind is Kind.VISUAL:
        return materials.visual(found)
    with consistent_read(library.engine) as connection:
        weights = _detector_qualities(connection, scope.contents)
    return materials.semantic(found, recipe, weights)


def _detector_qualities(connection: Connection, contents: Contents) -> Floats:
    """By position; 1 where it has not been measured."""
    model = next(iter(contents.videos.values())).model
    query = select(concepts.c.path, detectors.c.quality).join(detectors).filter_by(model=model)
    qualities = {row.path: row.quality for row in connection.execute(query)}
    return np.array([qualities.get(concept.path, 1.0) for concept in contents.hierarchy.concepts])
