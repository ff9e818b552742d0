"""How long a question takes in a library of generated passages."""

from functools import partial
from itertools import pairwise

import numpy as np

from acl.policy import Effect, Rule, Target
from benchmarks.search.spoken import labelled_questions
from catalog.arrays import Floats, unit_rows
from catalog.vocabulary import Level
from catalog.words import Line, Origin, Track
from indexer.words.embedder import embed_passages
from indexer.words.passage_segment import pack
from indexer.words.passages import Passage
from ops.bench import Row
from ops.bench.generated_videos import (
    SHOT_SECONDS,
    SHOTS_PER_VIDEO,
    add_generated,
    certain_labels,
    generated_video,
    video_name,
)
from ops.bench.scratch_library import enrol, scratch_library, settle
from ops.bench.stopwatch import seconds_of
from service.api.caller import Caller, Claim
from service.api.handlers.library import search
from service.library import Library
from service.store.passages import load_backlog, save_set
from service.store.words import add_track
from shotbase.v1.search_pb2 import SearchRequest

_PER_VIDEO = 2000  # passages
_SPREAD = 1.5  # of the passages around a real text, in the standard deviations of the real texts
_CONCEPTS = ("sport", "medicine")  # of the shots in turn


def passage_rows(count: int) -> list[Row]:
    questions = labelled_questions()["absent"]
    with scratch_library() as library:
        _fill(library, count, embed_passages(library.settings.models, questions))
        enrol(library, "half", [Rule(Effect.ALLOW, Target(concept=_CONCEPTS[0]), Level.PLAY)])
        settle(library)
        library.warm_up()
        indexing, rows = seconds_of(library.meanings.warm_up), list[Row]()
        library.meanings.index.wait()
        _ask(library, "", [], "a first search")
        for user in "", "half":
            for fields in ["meaning"], []:
                ask = partial(_ask, library, user, fields)
                times = 1000 * np.array([seconds_of(ask, text) for text in questions])
                kept = [np.isin(ask(text, exact=True), ask(text)).mean() for text in questions[:10]]
                rows.append(
                    {
                        "permitted": "half" if user else "all",
                        "fields": fields[0] if fields else "all",
                        "first ms": float(times[0]),
                        "median ms": float(np.median(times)),
                        "95th percentile ms": float(np.quantile(times, 0.95)),
                        "recall": float(np.mean(kept)),
                        "indexing s": indexing,
                    }
                )
    return rows


def _ask(
    library: Library, user: str, fields: list[str], text: str, exact: bool = False
) -> list[str]:
    caller = Caller(library, Claim("", as_user=user, is_owner=True))
    reply = search(caller, SearchRequest(text=text, fields=fields, exact=exact))
    return [hit.shot_id for hit in reply.hits]


def vectors_near(real: Floats, count: int, random: np.random.Generator) -> Floats:
    """Each lies near a real text's embedding, and varies as those do."""
    deviations = _SPREAD * (real - real.mean(axis=0)) / len(real) ** 0.5
    weights = random.standard_normal((count, len(real)), np.float32)
    return unit_rows(random.choice(real, count) + weights @ deviations)


def _fill(library: Library, count: int, real: Floats) -> None:
    random, hierarchy = np.random.default_rng(0), library.live.contents().hierarchy
    concepts = np.resize([hierarchy.position(path) for path in _CONCEPTS], SHOTS_PER_VIDEO)
    black = library.models.served().embed_picture(np.zeros((64, 64, 3), np.uint8))
    shots = (
        generated_video(np.tile(black, (SHOTS_PER_VIDEO, 1))),
        certain_labels(hierarchy, concepts),
    )
    times = np.linspace(0, SHOT_SECONDS * SHOTS_PER_VIDEO, _PER_VIDEO + 1).tolist()
    passages = [
        Passage(start, end, start, f"This is sentence {number} of a lecture, and of usual length.")
        for number, (start, end) in enumerate(pairwise(times))
    ]
    for first in range(0, count, _PER_VIDEO):
        video_id, some = (
            add_generated(library, video_name(first), *shots),
            passages[: count - first],
        )
        vectors = vectors_near(real, len(some), random)
        with library.engine.begin() as connection:
            add_track(connection, video_id, Track(Origin.SPEECH, "", [Line(0, 1, "generated")]))
            [track_id] = load_backlog(connection, video_id).tracks
            save_set(connection, video_id, track_id, [p.text for p in some], pack(some, vectors))
