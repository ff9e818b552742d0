"""A caller's threads of each kind."""

from functools import partial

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
from service.threads.words import permitted_terms
from service.words.store import words_version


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
        material = _material(caller, kind, recipe, materials)
        by_air_time = materials.timeline.by_air_time
        return partial(locate_in, ClusterThreads(material, recipe, live.memo, by_air_time))

    return live.of(caller.scope, kind, (recipe, words), make)


def _material(caller: Caller, kind: Kind, recipe: Recipe, materials: Materials) -> Material:
    library, scope = caller.library, caller.scope
    found = scope.view.allows(Level.FIND)
    if kind is Kind.VISUAL:
        return materials.visual(found)
    with consistent_read(library.engine) as connection:
        if kind is Kind.WORDS:
            return materials.words(permitted_terms(connection, scope, library.threads.memo))
        weights = _detector_qualities(connection, scope.contents)
    return materials.semantic(found, recipe, weights)


def _detector_qualities(connection: Connection, contents: Contents) -> Floats:
    """By position; 1 where it has not been measured."""
    model = next(iter(contents.videos.values())).model
    query = select(concepts.c.path, detectors.c.quality).join(detectors).filter_by(model=model)
    qualities = {row.path: row.quality for row in connection.execute(query)}
    return np.array([qualities.get(concept.path, 1.0) for concept in contents.hierarchy.concepts])
