"""One text against pictures, concept names, words and titles, fused into one score.

The picture's likeness to the text is the scale. Any other evidence makes a shot a match, whatever
its picture, and adds a fixed weight: the more words agree, the less likely that is chance.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from retrieval.concept_expression import under_concept
from retrieval.query.names import Stems, named_concepts, title_of, titled_videos
from retrieval.query.query import Match, Query, Reason, merged, ranked
from retrieval.ranking import Example, Ranking, rank
from retrieval.selection import Selection, of_videos

_MATCHING_LIKENESS = 0.07
_LENIENCE = 0.005  # for each word from the fourth to the seventh
_COMMONPLACE = 0.5  # how much of a picture's likeness to texts in general is discounted
_CONCEPT_WEIGHT = 0.015
_TITLE_WEIGHT = 0.02  # for each word
_WORDS_WEIGHT = 0.04  # for each word
_MOST_WORDS = 6
_SLOPE_BELOW = 0.05  # a picture that does not match still orders shots with equal evidence


class Evidence(NamedTuple):
    """Something besides the picture that speaks for some selected shots."""

    rows: Ints  # each once
    weights: Floats | float  # few distinct values, since each costs a descent
    reason: Callable[[int], Reason]  # for an index into `rows`


class Description(NamedTuple):
    """A text as pictures are compared with it."""

    example: Example
    threshold: float  # the likeness at which a picture matches
    is_marked: bool = False  # feedback has moved it


def description_vector(embedding: Floats, reference: Floats) -> Floats:
    """A text's embedding, less the mean `reference` phrase: busy pictures resemble any text."""
    vector: Floats = embedding - _COMMONPLACE * reference
    return vector


def threshold_for(stems: Stems) -> float:
    """Each detail that a picture lacks costs it likeness, so a sentence is asked for less."""
    return _MATCHING_LIKENESS - _LENIENCE * min(max(len(stems) - 3, 0), 4)


def concept_evidence(selection: Selection, stems: Stems) -> Iterator[Evidence]:
    contents = selection.contents

    def filed_under(position: int) -> Evidence:
        reason = Reason("concept", contents.hierarchy.concepts[position].path)
        rows = np.flatnonzero(selection.mask & under_concept(contents, position))
        return Evidence(rows, _CONCEPT_WEIGHT, lambda _: reason)

    return map(filed_under, named_concepts(contents.hierarchy, stems))


def title_evidence(selection: Selection, stems: Stems) -> Iterator[Evidence]:
    contents = selection.contents
    if videos := titled_videos(contents, stems):
        rows = np.flatnonzero(selection.mask & of_videos(contents, videos))

        def reason(index: int) -> Reason:
            video = contents.videos[int(contents.shots.video[rows[index]])]
            return Reason("title", title_of(video))

        yield Evidence(rows, _TITLE_WEIGHT * min(len(stems), _MOST_WORDS), reason)


def word_weights(closeness: Floats, stems: Stems) -> Floats:
    """`closeness` is 1 where the words are the text's very phrase."""
    tenths: Floats = np.round(closeness.astype(float), 1)
    return _WORDS_WEIGHT * min(len(stems), _MOST_WORDS) * tenths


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

    def best(self, count: int, *, exact: bool) -> Ranking:
        """Among shots of equal weight the picture sets the order, so each weight is one search."""
        if self._description is None:
            return ranked(self.contents, self._supported, self._weights).take(slice(count))
        example = self._description.example._replace(exact=exact)
        threshold = self._description.threshold
        parts = [_alike(self.selection, example, count, -np.inf if self._loose else threshold)]
        for weight in np.unique(self._weights):
            equals = self.selection.only(self._supported[self._weights == weight])
            alike = _alike(equals, example, count)
            above = alike.scores - threshold
            scores = threshold + weight + np.maximum(above, _SLOPE_BELOW * above)
            parts.append(alike._replace(scores=scores))
        return merged(self.contents, parts).take(slice(count))

    def explain(self, rows: Ints) -> list[Match]:
        reasons: dict[int, list[Reason]] = {row: [] for row in rows.tolist()}
        for evidence in self._evidence:
            for index in np.flatnonzero(np.isin(evidence.rows, rows)).tolist():
                reasons[int(evidence.rows[index])].append(evidence.reason(index))
        if description := self._description:
            for row, found in reasons.items():
                likeness = self.contents.vector(row, Space.SEMANTIC) @ description.example.vector
                if likeness >= description.threshold or not (found or self._loose):
                    found.append(Reason("feedback" if description.is_marked else "picture"))
        return [Match(tuple(reasons[row])) for row in rows.tolist()]


def _summed(evidence: Sequence[Evidence], selected: Mask) -> tuple[Ints, Floats]:
    """The selected rows that have any evidence, and its weight in each."""
    rows = np.concatenate([np.empty(0, np.intp), *(one.rows for one in evidence)])
    weights = [np.broadcast_to(one.weights, len(one.rows)) for one in evidence]
    rows, places = np.unique(rows, return_inverse=True)
    sums = np.bincount(places, np.concatenate([[], *weights]))
    return rows[selected[rows]], sums[selected[rows]]


def _alike(selection: Selection, example: Example, count: int, least: float = -np.inf) -> Ranking:
    """Scored by the product with the vector, which unlike a cosine keeps the text's own scale."""
    near = rank(selection, example, count)
    near = near._replace(scores=near.scores.astype(float) * float(np.linalg.norm(example.vector)))
    alike = near.take(near.scores >= least)
    if 0 < len(alike.rows) < len(near.rows) and not example.exact:
        # The matches end on this page, and only a scan can tell that none was missed.
        return _alike(selection, example._replace(exact=True), count, least)
    return alike
