"""From a request to the query that answers it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from catalog.errors import InvalidInput, one_of
from catalog.vocabulary import Space
from retrieval.descent.search import WIDEST
from retrieval.query.clip import ByClip, probes_of
from retrieval.query.examples import ByExamples
from retrieval.query.feedback import Marks
from retrieval.query.grouping import Grouped, Grouping
from retrieval.query.opening import read_opening
from retrieval.query.query import Query, Reason
from retrieval.query.sequence import Followed
from retrieval.search import Page, search
from retrieval.selection import Filter, Selection
from service.caller import Caller
from service.media.serving import decoding
from service.search import examples
from service.search.decoders import DECODERS
from service.search.filters import details_of, filter_of
from service.search.text import text_query
from shotbase.v1.search_pb2 import SearchRequest

DEFAULT_HITS = 10
MAX_STEPS = 4
MAX_WITHIN = 24 * 3600  # seconds

PLAIN_FIELDS = frozenset(
    {"vector", "shot_id", "image", "space", "metric", "concept", "event", "video"}
    | {"k", "page_token", "exact", "width"}
)
"""A request with no others is a plain search: one example at most, with no reasons to give."""
_OF_THE_FIRST_STEP = frozenset({"k", "page_token", "group_by", "counts", "only_counts"})


def plain_search(caller: Caller, request: SearchRequest) -> Page:
    scope, space = caller.scope, examples.space_of(request)
    wanted = filter_of(scope, request)
    vector = examples.first_vector(caller, scope, request, space)
    if vector is None:
        _check_options(request, aimed=wanted != Filter())
    example = None if vector is None else examples.example_of(caller, request, space, vector)
    return search(scope, wanted, example, request.k or DEFAULT_HITS, request.page_token)


def query_of(caller: Caller, request: SearchRequest) -> Query:
    grouping = one_of("grouping", Grouping, request.group_by) if request.group_by else None
    steps = _steps(request)
    query = _step_query(caller, steps[-1])
    for step in reversed(steps[:-1]):
        query = Followed(_step_query(caller, step), query, step.then.within)
    return Grouped(query, grouping) if grouping else query


def ranks_every_shot(request: SearchRequest) -> bool:
    """Whether its hits only grow less alike, and never end before the selected shots do."""
    by_one_example = request.WhichOneof("example") in ("shot_id", "image", "vector")
    return any((by_one_example, request.shot_ids, request.images, request.right, request.loose))


def _check_options(request: SearchRequest, *, aimed: bool) -> None:
    if not aimed:
        raise InvalidInput("a search needs an example, a text, a clip or a filter")
    if not 0 <= request.width <= WIDEST:
        raise InvalidInput(f"the width is at most {WIDEST:g}, and not negative")


def _steps(request: SearchRequest) -> list[SearchRequest]:
    steps = [request]
    while steps[-1].HasField("then"):
        then = steps[-1].then
        if len(steps) == MAX_STEPS:
            raise InvalidInput(f"a sequence has {MAX_STEPS} steps at most")
        if not 0 <= then.within <= MAX_WITHIN:
            raise InvalidInput(f"within is from 0 to {MAX_WITHIN:,} seconds, not {then.within:g}")
        if _OF_THE_FIRST_STEP.intersection(field.name for field, _ in then.search.ListFields()):
            raise InvalidInput("k, paging, grouping and counts belong to a sequence's first step")
        steps.append(then.search)
    return steps


def _step_query(caller: Caller, request: SearchRequest) -> Query:
    scope, space, kind = caller.scope, examples.space_of(request), request.WhichOneof("example")
    if kind in ("text", "clip") and (request.shot_ids or request.images):
        raise InvalidInput(f"a search has either a {kind} or examples; mark shots right instead")
    if kind != "text" and (request.fields or request.loose):
        raise InvalidInput("fields and loose are for a search with a text")
    wanted = filter_of(scope, request, details_of(request))
    has_example = any((kind, request.shot_ids, request.images, request.right))
    _check_options(request, aimed=has_example or wanted != Filter())

    right, wrong = (examples.marked_rows(scope, ids) for ids in (request.right, request.wrong))
    if np.isin(right, wrong).any():
        raise InvalidInput("a shot is marked both right and wrong")
    selection = scope.select(wanted).without(wrong)
    marks = Marks(*(examples.shot_vectors(scope, rows, space) for rows in (right, wrong)))

    if kind == "text":
        if not request.fields or "picture" in request.fields:
            examples.ready_encoder(caller, "text")
        return text_query(caller, request, selection, marks)
    if kind == "clip":
        return _clip_query(caller, request.clip, selection)
    return _examples_query(caller, request, selection, space, marks)


def _examples_query(
    caller: Caller, request: SearchRequest, selection: Selection, space: Space, marks: Marks
) -> Query:
    vectors = examples.all_vectors(caller, request, space)
    if not vectors and len(marks.right):
        vectors = {Reason("feedback"): marks.right.mean(axis=0)}
    if marks:
        vectors = {reason: marks.moved(space, vector) for reason, vector in vectors.items()}
    example_of = partial(examples.example_of, caller, request, space)
    return ByExamples(selection, {reason: example_of(v) for reason, v in vectors.items()})


def _clip_query(caller: Caller, content: bytes, selection: Selection) -> Query:
    with TemporaryDirectory(prefix="shotbase-clip-") as folder:
        path = Path(folder, "clip")
        path.write_bytes(content)
        clip = DECODERS.run(caller.actor, caller.stop_if_gone, read_opening, path)
    probes = probes_of(clip, examples.ready_encoder(caller, "picture").embed_picture)
    source = partial(decoding, caller)
    return ByClip(caller.scope, selection, clip, probes, source, caller.stop_if_gone)
