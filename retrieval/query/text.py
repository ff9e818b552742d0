"""One text against pictures, concept names, words, meaning and titles, fused into one score.

The picture's likeness to the text is the scale. Any other evidence makes a shot a match, whatever
its picture, and adds a fixed weight: the more words agree, the less likely that is chance.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from retrieval.concept_expression import under_concept
from retrieval.query.likest import Likest
from retrieval.query.names import Stems, named_concepts, title_of, titled_videos
from retrieval.query.query import Match, Query, Reason
from retrieval.query.questions import is_question
from retrieval.ranking import Example, Ranking, best_of, top
from retrieval.selection import Selection, of_videos
from retrieval.words.keywords import Keywords

_MATCHING_LIKENESS = 0.07
_LENIENCE = 0.005  # for each word from the fourth to the seventh
_COMMONPLACE = 0.5  # how much of a picture's likeness to texts in general is discounted
_CONCEPT_WEIGHT = 0.015
_TITLE_WEIGHT = 0.02  # for each word
_WORDS_WEIGHT = 0.04  # for each word
_MOST_WORDS = 6
_SUREST_ANSWER = 0.85
_HALF_SURE = 0.05
_FEW_EQUALS = 20  # shots of one weight
_SLOPE_BELOW = 0.05  # a picture that does not match still orders shots with equal evidence


class Evidence(NamedTuple):
    """Something besides the picture that speaks for some selected shots."""

    rows: Ints  # each once
    weights: Floats | float  # each value that many rows share costs a descent
    reasons: Callable[[Ints], Sequence[Reason]]  # for some indices into `rows`


class Description(NamedTuple):
    """A text as pictures are compared with it."""

    example: Example
    threshold: float  # the likeness at which a picture matches
    is_marked: bool = False  # feedback has moved it


def description_vector(embedding: Floats, reference: Floats) -> Floats:
    """A text's embedding, less the mean `reference` phrase: busy pictures resemble any text."""
    vector: Floats = embedding - _COMMONPLACE * reference
    return vector


def threshold_for(text: str, stems: Stems) -> float:
    """Each detail that a picture lacks costs it likeness, so a sentence is asked for less.

    The words of a question are no such details.
    """
    details = 0 if is_question(text) else min(max(len(stems) - 3, 0), 4)
    return _MATCHING_LIKENESS - _LENIENCE * details


def concept_evidence(selection: Selection, stems: Stems) -> Iterator[Evidence]:
    contents = selection.contents

    def filed_under(position: int) -> Evidence:
        reason = Reason("concept", contents.hierarchy.concepts[position].path)
        rows = np.flatnonzero(selection.mask & under_concept(contents, position))
        return Evidence(rows, _CONCEPT_WEIGHT, lambda indices: [reason] * len(indices))

    return map(filed_under, named_concepts(contents.hierarchy, stems))


def title_evidence(selection: Selection, stems: Stems, keywords: Keywords) -> Iterator[Evidence]:
    contents = selection.contents
    videos = titled_videos(contents, stems)
    if keywords.quotes:
        videos = {video for video in videos if keywords.stand_in(title_of(contents.videos[video]))}
    if videos:
        rows = np.flatnonzero(selection.mask & of_videos(contents, videos))

        def reasons(indices: Ints) -> list[Reason]:
            video_ids = contents.shots.video[rows[indices]].tolist()
            return [Reason("title", title_of(contents.videos[video])) for video in video_ids]

        yield Evidence(rows, _TITLE_WEIGHT * min(len(stems), _MOST_WORDS), reasons)


def word_weights(closeness: Floats, stems: Stems) -> Floats:
    """`closeness` is 1 where the words are the text's very phrase."""
    return _WORDS_WEIGHT * min(len(stems), _MOST_WORDS) * closeness


def answer_closeness(margins: Floats) -> Floats:
    """From the likeness above the least. The surest answer stays below the text's very phrase."""
    closeness: Floats = _SUREST_ANSWER * margins / (margins + _HALF_SURE)
    return closeness


class ByText(Query):
    """Without a `description`, pictures are left out.

    If `loose`, every selected shot is a hit, and those that do not match have no reason.
    """

    def __init__(
        self,
        selection: Selection,
        description: Description | None,
        evidence: Sequence[Evidence],
        *,
        loose: bool = False,
    ) -> None:
        super().__init__(selection)
        self._description, self._loose = description, loose
        self._evidence = [one for one in evidence if len(one.rows)]
        self._supported, self._weights = _summed(self._evidence, selection.mask)
        if description:
            example = description.example
            self._pictured = _likest(
                selection, example, -np.inf if loose else description.threshold
            )
            # Among shots of equal weight the picture sets the order, so each weight is one search.
            # Weights that few shots have share one scan.
            weights, groups, sizes = np.unique(
                self._weights, return_inverse=True, return_counts=True
            )
            self._rare = self._supported[sizes[groups] <= _FEW_EQUALS]
            self._by_weight = [
                _likest(selection.only(self._supported[self._weights == weight]), example)
                for weight in weights[sizes > _FEW_EQUALS]
            ]
            self._of_rare = _likest(selection.only(self._rare), example)

    def best(self, count: int, *, exact: bool) -> Ranking:
        if self._description is None:
            return top(self.contents, Ranking(self._supported, self._weights), count)
        threshold = self._description.threshold
        supported = [equals.best(count, exact=exact) for equals in self._by_weight]
        if len(self._rare):
            supported.append(self._of_rare.best(len(self._rare), exact=True))
        parts = [self._pictured.best(count, exact=exact)]
        for alike in supported:
            above = alike.scores - threshold
            weights = self._weights[self._supported.searchsorted(alike.rows)]
            scores = threshold + weights + np.maximum(above, _SLOPE_BELOW * above)
            parts.append(alike._replace(scores=scores))
        return best_of(self.contents, parts, count)

    def matching(self) -> Ints:
        if self._description is None:
            return self._supported
        if self._loose:
            return np.flatnonzero(self.selection.mask)
        matches = np.zeros_like(self.selection.mask)
        matches[self._supported] = True
        matches[self._pictured.best(self.selection.size, exact=True).rows] = True
        return np.flatnonzero(matches)

    def explain(self, rows: Ints) -> list[Match]:
        reasons: dict[int, list[Reason]] = {row: [] for row in rows.tolist()}
        for evidence in self._evidence:
            indices = np.flatnonzero(np.isin(evidence.rows, rows))
            told = zip(evidence.rows[indices].tolist(), evidence.reasons(indices), strict=True)
            for row, reason in told:
                reasons[row].append(reason)
        if description := self._description:
            vectors = self.contents.vectors(np.fromiter(reasons, np.intp), Space.SEMANTIC)
            for vector, found in zip(vectors, reasons.values(), strict=True):
                likeness = vector @ description.example.vector
                if likeness >= description.threshold or not (found or self._loose):
                    found.append(Reason("feedback" if description.is_marked else "picture"))
        return [Match(tuple(reasons[row])) for row in rows.tolist()]


def _summed(evidence: Sequence[Evidence], selected: Mask) -> tuple[Ints, Floats]:
    """The selected rows that have any evidence, and its weight in each."""
    is_supported, sums = np.zeros_like(selected), np.zeros(len(selected))
    for one in evidence:
        is_supported[one.rows] = True
        sums[one.rows] += one.weights
    rows = np.flatnonzero(is_supported & selected)
    return rows, sums[rows]


def _likest(selection: Selection, example: Example, least: float = -np.inf) -> Likest:
    """Scored by the product with the vector, which unlike a cosine keeps the text's own scale."""
    return Likest(selection, example, float(np.linalg.norm(example.vector)), least)
