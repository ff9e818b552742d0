"""The examples of a request, and the shots that it marks, as vectors."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.blame import blaming
from catalog.errors import InvalidInput, Unavailable, one_of
from catalog.vocabulary import Space, Span
from indexer.concepts.encoder import Encoder, Tower, squeezed
from indexer.concepts.filing import file_shots
from indexer.structure.visual import visual_features
from retrieval.descent.search import Metric
from retrieval.query.query import Reason
from retrieval.ranking import Example
from retrieval.scope import Scope
from service.caller import Caller
from service.mining.filing import Filer
from service.search.decoders import DECODERS, reduced_picture
from service.store.segments import dimensions
from shotbase.v1.search_pb2 import SearchRequest

MAX_EXAMPLES = 16
MAX_MARKS = 100

_PATIENCE = 3.0  # seconds; a search that waits holds one of the server's threads


def space_of(request: SearchRequest) -> Space:
    return one_of("space", Space, request.space) if request.space else Space.SEMANTIC


def example_of(caller: Caller, request: SearchRequest, space: Space, vector: Floats) -> Example:
    """A vector, to be looked for as the request says."""
    metric = one_of("metric", Metric, request.metric) if request.metric else Metric.INTERSECTION
    weights = None
    if metric is Metric.EUCLIDEAN:
        weights = np.array([detector.quality for detector in _filer(caller).detectors])
    return Example(space, vector, request.exact, request.width or 1.0, metric, weights)


def first_vector(
    caller: Caller, scope: Scope, request: SearchRequest, space: Space
) -> Floats | None:
    match request.WhichOneof("example"):
        case "vector":
            return _given_vector(request.vector, dimensions(space, scope.contents.hierarchy))
        case "shot_id":
            return scope.contents.vector(scope.shot(request.shot_id), space)
        case "image":
            return _picture_vector(caller, request.image, space)
    return None


def all_vectors(caller: Caller, request: SearchRequest, space: Space) -> dict[Reason, Floats]:
    """By what a hit is told that it resembles: a shot's id, "picture 1" or "vector"."""
    scope = caller.scope
    shots = [request.shot_id] * request.HasField("shot_id") + list(request.shot_ids)
    images = [request.image] * request.HasField("image") + list(request.images)
    if len(shots) + len(images) + request.HasField("vector") > MAX_EXAMPLES:
        raise InvalidInput(f"a search has {MAX_EXAMPLES} examples at most")
    vectors = {shot: scope.contents.vector(scope.shot(shot), space) for shot in shots}
    if request.HasField("vector"):
        size = dimensions(space, scope.contents.hierarchy)
        vectors["vector"] = _given_vector(request.vector, size)
    for number, image in enumerate(images, start=1):
        with blaming(name := f"picture {number}"):
            vectors[name] = _picture_vector(caller, image, space)
    return {Reason("example", name): vector for name, vector in vectors.items()}


def marked_rows(scope: Scope, shot_ids: Sequence[str]) -> Ints:
    if len(shot_ids) > MAX_MARKS:
        raise InvalidInput(f"mark {MAX_MARKS} shots right, and as many wrong, at most")
    return np.array([scope.shot(shot_id) for shot_id in dict.fromkeys(shot_ids)], np.intp)


def shot_vectors(scope: Scope, rows: Ints, space: Space) -> Floats:
    vectors = np.array([scope.contents.vector(row, space) for row in rows], np.float32)
    return vectors.reshape(len(rows), dimensions(space, scope.contents.hierarchy))


def ready_encoder(caller: Caller, tower: Tower) -> Encoder:
    """A search fetches a model that is missing, but does not queue behind another's download."""
    encoder = caller.library.encoder_of(caller.scope.contents)
    encoder.fetch(tower, _PATIENCE)
    return encoder


def _given_vector(data: bytes, size: int) -> Floats:
    if len(data) != 4 * size:
        raise InvalidInput(
            f"a vector of this space is {size} float32 values, not {len(data)} bytes"
        )
    return np.frombuffer(data, "<f4")


def _picture_vector(caller: Caller, data: bytes, space: Space) -> Floats:
    decode = partial(DECODERS.run, caller.actor, caller.stop_if_gone, reduced_picture, data)
    if space is Space.VISUAL:
        features: Floats = decode(visual_features)
        return features
    square = decode(squeezed)
    embedding = ready_encoder(caller, "picture").embed_picture(square)
    if space is Space.SEMANTIC:
        return embedding
    only = np.zeros(1, np.intp)
    scores: Floats = file_shots(
        _filer(caller).scorer, embedding[None], only, [Span(0, 1)], only
    ).scores[0]
    return scores


def _filer(caller: Caller) -> Filer:
    library, contents = caller.library, caller.scope.contents
    with library.engine.connect() as connection:
        filer = library.filer(connection)
    same_model = library.encoder is library.encoder_of(contents)
    if not same_model or filer.stored.hierarchy.concepts != contents.hierarchy.concepts:
        raise Unavailable("the hierarchy or the model has just changed; try again")
    return filer
