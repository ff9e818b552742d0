"""A search request in, a page of hits out."""

import numpy as np

from catalog.arrays import Floats, Picture
from catalog.errors import InvalidInput, Unavailable, choose
from catalog.vocabulary import Space, Span, parse_event
from indexer.concepts.filing import file_shots
from indexer.media.stills import read_picture
from indexer.structure.visual import visual_features
from retrieval.descent.search import Metric
from retrieval.ranking import Example
from retrieval.scope import Scope
from retrieval.search import Page, search
from retrieval.selection import Filter
from service.caller import Caller
from service.filing import Filer
from service.store.segments import dimensions
from shotbase.v1.search_pb2 import SearchRequest

DEFAULT_HITS = 10
MAX_TEXT = 1000  # characters

_SPACES = {space.value: space for space in Space}
_METRICS = {metric.value: metric for metric in Metric}


def run_search(caller: Caller, request: SearchRequest) -> Page:
    scope = caller.scope
    wanted = Filter(
        scope.contents.hierarchy.position(request.concept) if request.concept else None,
        parse_event(request.event) if request.event else None,
        scope.video(request.video).id if request.video else None,
    )
    example = _example(caller, scope, request)
    if example is None and wanted == Filter():
        raise InvalidInput("a search needs an example, a text, a concept, an event or a video")
    return search(scope, wanted, example, request.k or DEFAULT_HITS, request.page_token)


def _example(caller: Caller, scope: Scope, request: SearchRequest) -> Example | None:
    space = choose("space", _SPACES, request.space) if request.space else Space.SEMANTIC
    metric = choose("metric", _METRICS, request.metric) if request.metric else Metric.INTERSECTION
    match request.WhichOneof("example"):
        case "vector":
            vector = _given_vector(request.vector, dimensions(space, scope.contents.hierarchy))
        case "shot_id":
            vector = scope.contents.vector(scope.shot(request.shot_id), space)
        case "image":
            vector = _picture_vector(caller, read_picture(request.image), space)
        case "text":
            vector = _text_vector(caller, request.text, space)
        case _:
            return None
    weights = None
    if metric is Metric.EUCLIDEAN:
        weights = np.array([detector.quality for detector in _filer(caller).detectors])
    return Example(space, vector, request.exact, request.width or 1.0, metric, weights)


def _given_vector(data: bytes, size: int) -> Floats:
    if len(data) != 4 * size:
        raise InvalidInput(
            f"a vector of this space is {size} float32 values, not {len(data)} bytes"
        )
    return np.frombuffer(data, "<f4")


def _picture_vector(caller: Caller, picture: Picture, space: Space) -> Floats:
    if space is Space.VISUAL:
        return visual_features(picture)
    embedding = caller.library.encoder.embed_picture(picture)
    if space is Space.SEMANTIC:
        return embedding
    only = np.zeros(1, np.intp)
    scores: Floats = file_shots(
        _filer(caller).scorer, embedding[None], only, [Span(0, 1)], only
    ).scores[0]
    return scores


def _text_vector(caller: Caller, text: str, space: Space) -> Floats:
    if space is not Space.SEMANTIC:
        raise InvalidInput(f"text is compared in the semantic space, not the {space} one")
    if not text.strip() or len(text) > MAX_TEXT:
        raise InvalidInput(f"the text must have from 1 to {MAX_TEXT} characters")
    return caller.library.encoder.embed_text(text)


def _filer(caller: Caller) -> Filer:
    with caller.library.engine.connect() as connection:
        filer = caller.library.filer(connection)
    if filer.stored.hierarchy.concepts != caller.scope.contents.hierarchy.concepts:
        raise Unavailable("the hierarchy has just changed; try again")
    return filer
