"""Whether a question finds the moment that answers it, and one without an answer finds nothing."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from benchmarks.manifest import read_manifest
from benchmarks.recordings import Half
from benchmarks.search.spoken import Question, load_questions, published_lines
from catalog.arrays import Floats
from catalog.words import Line, Origin, Track
from indexer.words.passages import passages_of
from indexer.words.terms import terms_of
from ops.bench import Row
from ops.bench.generated_videos import (
    SHOT_SECONDS,
    add_generated,
    certain_labels,
    generated_video,
)
from ops.bench.scratch_library import scratch_library
from service.api.caller import Caller, Claim
from service.api.handlers.library import search
from service.library import Library
from service.store.words import add_track, load_tracks
from service.use_cases.mining.ingest import ingest_file
from service.use_cases.mining.passages import Renewal
from service.use_cases.mining.words import mine_words
from service.use_cases.sandbox import Work
from shotbase.v1.search_pb2 import SearchRequest

Finder: TypeAlias = Callable[[str], list[tuple[str, float]]]
"""The videos and moments of the first hits."""

_TOP = 3
_UNANSWERED = 0.9  # the share of the tuning half's absent subjects that BM25's threshold keeps out
_K1, _B = 1.2, 0.75


def question_rows(data: Path, kept: Path | None, half: Half) -> list[Row]:
    published = published_lines(data)
    with scratch_library(kept) as library:
        fill_library(library, data, published)
        bm25 = _Bm25(library)
        absent = [one.text for one in load_questions(published, Half.TUNING) if not one.video]
        least = float(np.quantile([bm25.scores(text).max() for text in absent], _UNANSWERED))
        finders = {
            "all fields": searching(library),
            "meaning alone": searching(library, "meaning"),
            "all but meaning": searching(library, "picture", "concept", "words", "title"),
            "BM25": lambda text: bm25.best(text, 0),
            "BM25 with a threshold": lambda text: bm25.best(text, least),
        }
        questions = load_questions(published, half)
        return [{"search": name, **_shares(find, questions)} for name, find in finders.items()]


def fill_library(library: Library, data: Path, published: Mapping[str, Sequence[Line]]) -> None:
    """The videos are mined. Recordings get their published words, and a black picture."""
    engine, settings = library.engine, library.settings
    for entry in read_manifest(data, "long", "edited"):
        video, is_new = ingest_file(engine, library.models, entry["path"])
        if is_new:
            mine_words(library.files, settings, video, Work())
    contents = library.live.contents()
    blank = library.models.served().embed_picture(np.zeros((64, 64, 3), np.uint8))
    for name in sorted(published.keys() - {video.name for video in contents.videos.values()}):
        shots = math.ceil(published[name][-1].end / SHOT_SECONDS)
        pictures = np.tile(blank, (shots, 1))
        unsorted = np.full(shots, contents.hierarchy.position("unsorted"))
        labels = certain_labels(contents.hierarchy, unsorted)
        video_id = add_generated(library, name, generated_video(pictures), labels)
        with engine.begin() as connection:
            add_track(connection, video_id, Track(Origin.ADDED, "published", published[name]))
    for video_id in library.live.contents().videos:
        Renewal(engine, video_id).run(settings.models, Work())


def searching(library: Library, *fields: str) -> Finder:
    def find(text: str) -> list[tuple[str, float]]:
        owner = Caller(library, Claim("", is_owner=True))
        reply = search(owner, SearchRequest(text=text, fields=fields, k=_TOP))
        return [
            (hit.video, match.moment if match.HasField("moment") else hit.start)
            for hit, match in zip(reply.hits, reply.matches, strict=True)
        ]

    return find


def _shares(find: Finder, questions: Sequence[Question]) -> Row:
    right = [(one, [one.is_answered(*hit) for hit in find(one.text)]) for one in questions]
    answered = [hits for one, hits in right if one.video]
    foreign = [hits for one, hits in right if one.is_foreign]
    absent = [hits for one, hits in right if not one.video]
    outcomes = {
        "first": [any(hits[:1]) for hits in answered],
        "in three": list(map(any, answered)),
        "first, in another language": [any(hits[:1]) for hits in foreign],
        "absent: nothing": [not hits for hits in absent],
    }
    return {f"{name} (of {len(some)})": sum(some) / len(some) for name, some in outcomes.items()}


class _Bm25:
    """Over the same passages and stems."""

    def __init__(self, library: Library) -> None:
        with library.engine.connect() as connection:
            passages = [
                (video.name, passage)
                for video in library.live.contents().videos.values()
                for track in load_tracks(connection, video.id)
                for passage in passages_of(track)
            ]
        self._places = [(name, passage.moment) for name, passage in passages]
        self._counts = [Counter(t.stem for t in terms_of(one.text)) for _, one in passages]
        lengths = np.array([counts.total() for counts in self._counts])
        self._saturation = _K1 * (1 - _B + _B * lengths / lengths.mean())

    def scores(self, text: str) -> Floats:
        scores = np.zeros(len(self._counts))
        for stem in {term.stem for term in terms_of(text)}:
            times = np.array([counts[stem] for counts in self._counts])
            rarity = math.log((len(times) + 1) / (np.count_nonzero(times) + 0.5))
            scores += rarity * times * (_K1 + 1) / (times + self._saturation)
        return scores

    def best(self, text: str, least: float) -> list[tuple[str, float]]:
        scores = self.scores(text)
        return [self._places[row] for row in np.argsort(-scores)[:_TOP] if scores[row] > least]
