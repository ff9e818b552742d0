"""The examples of a request, and the shots that it marks, as vectors."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from catalog.arrays import Floats, Ints, Picture
from catalog.blame import blaming
from catalog.errors import InvalidInput, one_of
from catalog.vocabulary import Space, Span
from indexer.concepts.encoder import Encoder, Tower, squeezed
from indexer.concepts.filing import file_shots
from indexer.structure.visual import visual_features
from retrieval.descent.search import Metric
from retrieval.query.clip import probes_of
from retrieval.query.feedback import Marks
from retrieval.query.opening import Opening, read_opening
from retrieval.query.query import Reason
from retrieval.ranking import Example
from retrieval.scope import Scope
from service.store.segments import dimensions
from service.use_cases.actor import Actor
from service.use_cases.models import Models
from service.use_cases.searching.decoders import DECODERS, reduced_picture
from service.use_cases.searching.request import MAX_MARKS, Search

MAX_EXAMPLES = 16

_PATIENCE = 3.0  # seconds; a search that waits holds one of the server's threads

_T = TypeVar("_T")


class Examples:
    """Turns what one step of a search brings into vectors."""

    def __init__(self, scope: Scope, actor: Actor, models: Models, request: Search) -> None:
        self._scope, self._actor, self._models, self._request = scope, actor, models, request
        self.space = request.chosen_space()

    def all(self, marks: Marks | None) -> dict[Reason, Example]:
        """By what a hit is told that it resembles: a shot's id, "picture 1" or "vector"."""
        vectors = {Reason("example", name): vector for name, vector in self._vectors().items()}
        if marks:
            if not vectors and len(marks.right):
                vectors = {Reason("feedback"): marks.right.mean(axis=0)}
            vectors = {reason: marks.moved(self.space, one) for reason, one in vectors.items()}
        return {reason: self.example(vector) for reason, vector in vectors.items()}

    def example(self, vector: Floats) -> Example:
        """A vector, to be looked for as the request says."""
        request, weights = self._request, None
        metric = one_of("metric", Metric, request.metric) if request.metric else Metric.INTERSECTION
        if metric is Metric.EUCLIDEAN:
            detectors = self._models.filer_of(self._scope.contents).detectors
            weights = np.array([detector.quality for detector in detectors])
        return Example(self.space, vector, request.exact, request.width or 1.0, metric, weights)

    def marks(self) -> tuple[Marks, Ints]:
        """With the rows that are marked wrong."""
        right, wrong = map(self._marked_rows, (self._request.right, self._request.wrong))
        if np.isin(right, wrong).any():
            raise InvalidInput("a shot is marked both right and wrong")
        vectors = self._scope.contents.vectors
        return Marks(vectors(right, self.space), vectors(wrong, self.space)), wrong

    def clip(self, content: bytes) -> tuple[Opening, list[Example]]:
        with TemporaryDirectory(prefix="shotbase-clip-") as folder:
            path = Path(folder, "clip")
            path.write_bytes(content)
            clip = self._decode(read_opening, path)
        return clip, probes_of(clip, self.encoder("picture").embed_picture)

    def encoder(self, tower: Tower) -> Encoder:
        """A search fetches a missing model, but does not queue behind another's download."""
        encoder = self._models.encoder_of(self._scope.contents)
        encoder.fetch(tower, _PATIENCE)
        return encoder

    def _vectors(self) -> dict[str, Floats]:
        scope, request = self._scope, self._request
        shots = [one for one in (request.shot_id, *request.shot_ids) if one is not None]
        images = [one for one in (request.image, *request.images) if one is not None]
        if len(shots) + len(images) + (request.vector is not None) > MAX_EXAMPLES:
            raise InvalidInput(f"a search has {MAX_EXAMPLES} examples at most")
        vectors = {shot: scope.contents.vector(scope.shot(shot), self.space) for shot in shots}
        if request.vector is not None:
            vectors["vector"] = given_vector(scope, request.vector, self.space)
        for number, image in enumerate(images, start=1):
            with blaming(name := f"picture {number}"):
                vectors[name] = self._picture_vector(image)
        return vectors

    def _marked_rows(self, shot_ids: Sequence[str]) -> Ints:
        if len(shot_ids) > MAX_MARKS:
            raise InvalidInput(f"mark {MAX_MARKS} shots right, and as many wrong, at most")
        return np.array([self._scope.shot(shot) for shot in dict.fromkeys(shot_ids)], np.intp)

    def _picture_vector(self, data: bytes) -> Floats:
        if self.space is Space.VISUAL:
            return self._decode(reduced_picture, data, visual_features)
        square: Picture = self._decode(reduced_picture, data, squeezed)
        embedding = self.encoder("picture").embed_picture(square)
        if self.space is Space.SEMANTIC:
            return embedding
        scorer, only = self._models.filer_of(self._scope.contents).scorer, np.zeros(1, np.intp)
        scores: Floats = file_shots(scorer, embedding[None], only, [Span(0, 1)], only).scores[0]
        return scores

    def _decode(self, function: Callable[..., _T], *arguments: object) -> _T:
        return DECODERS.run(self._actor.name, self._actor.stop_if_gone, function, *arguments)


def given_vector(scope: Scope, data: bytes, space: Space) -> Floats:
    size = dimensions(space, scope.contents.hierarchy)
    if len(data) != 4 * size:
        raise InvalidInput(
            f"a vector of this space is {size} float32 values, not {len(data)} bytes"
        )
    return np.frombuffer(data, "<f4")
