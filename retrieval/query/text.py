"""One text against pictures, concept names, words and titles, fused into one score.

The picture's likeness to the text is the scale. Any other evidence makes a shot a match, whatever
its picture, and adds a fixed weight: the more words agree, the less likely that is chance.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.vocabulary import Space
from retrieval.concept_expression import under_concept
from retrieval.query.names import Stems, named_concepts, title_of, titled_videos
from retrieval.query.query import Match, Query, Reason, merged, ranked
from retrieval.ranking import Example, Ranking, rank
from retrieval.selection import Selection, of_videos

MATCHING_LIKENESS = 0.07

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


def picture_vector(embedding: Floats, reference: Floats) -> Floats:
    """A text's embedding, less the mean `reference` phrase: busy pictures resemble any text."""
    vector: Floats = embedding - _COMMONPLACE * reference
    return vector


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
    return _WORDS_WEIGHT * min(len(stems), _MOST_WORDS) * np.round(closeness.astype(float), 1)


class ByText(Query):
    """`picture` is None to leave pictures out, and `marked` if feedback has moved it.

    If `loose`, every selected shot is a hit, and those that do not match have no reason.
    """

    def __init__(
        self,
        selection: Selection,
        picture: Example | None,
        evidence: Sequence[Evidence],
        *,
        loose: bool = False,
        marked: bool = False,
    ) -> None:
        super().__init__(selection)
        self._picture, self._loose = picture, loose
        self._picture_reason = Reason("feedback" if marked else "picture")
        self._evidence = [one for one in evidence if len(one.rows)]
        self._weights = np.zeros(len(selection.mask) if self._evidence else 0)
        for one in self._evidence:
            self._weights[one.rows] += one.weights * selection.mask[one.rows]
        self._supported = np.flatnonzero(self._weights != 0)

    def best(self, count: int, *, exact: bool) -> Ranking:
        """Among shots of equal weight the picture sets the order, so each weight is one search."""
        weights = self._weights[self._supported]
        if self._picture is None:
            return ranked(self.contents, self._supported, weights).take(slice(count))
        picture = self._picture._replace(exact=exact)
        parts = [(_likeness if self._loose else _matches)(self.selection, picture, count)]
        for weight in np.unique(weights):
            alike = _likeness(self.selection.narrowed(self._weights == weight), picture, count)
            above = alike.scores - MATCHING_LIKENESS
            scores = MATCHING_LIKENESS + weight + np.maximum(above, _SLOPE_BELOW * above)
            parts.append(alike._replace(scores=scores))
        return merged(self.contents, parts).take(slice(count))

    def explain(self, rows: Ints) -> list[Match]:
        reasons: dict[int, list[Reason]] = {row: [] for row in rows.tolist()}
        for evidence in self._evidence:
            for index in np.flatnonzero(np.isin(evidence.rows, rows)).tolist():
                reasons[int(evidence.rows[index])].append(evidence.reason(index))
        for row, found in reasons.items():
            if self._picture_matches(row, alone=not found):
                found.append(self._picture_reason)
        return [Match(tuple(reasons[row])) for row in rows.tolist()]

    def _picture_matches(self, row: int, *, alone: bool) -> bool:
        if self._picture is None:
            return False
        if alone and not self._loose:
            return True
        likeness = self.contents.vector(row, Space.SEMANTIC) @ self._picture.vector
        return bool(likeness >= MATCHING_LIKENESS)


def _matches(selection: Selection, picture: Example, count: int) -> Ranking:
    alike = _likeness(selection, picture, count)
    matches = alike.take(alike.scores >= MATCHING_LIKENESS)
    if 0 < len(matches.rows) < len(alike.rows) and not picture.exact:
        # The matches end on this page, and only a scan can tell that none was missed.
        return _matches(selection, picture._replace(exact=True), count)
    return matches


def _likeness(selection: Selection, picture: Example, count: int) -> Ranking:
    """Scored by the product with the vector, which unlike a cosine keeps the text's own scale."""
    alike = rank(selection, picture, count)
    return alike._replace(scores=alike.scores.astype(float) * float(np.linalg.norm(picture.vector)))
