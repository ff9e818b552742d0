"""Where keywords stand, told from their occurrences alone. Nothing else bears on a score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.words.postings import REACH, Occurrences, form_of
from retrieval.words.keywords import Keywords, Pattern

VERBATIM = 1.0
INFLECTED = 0.9  # the phrase, with other endings
SCATTERED = (0.4, 0.6)  # all the words, from far apart to side by side

_BEYOND = np.iinfo(np.int64).max  # ends each list of places, so that every search lands on one


class Matches(NamedTuple):
    """In order of place. Some may lie in lines that are withheld."""

    first: Occurrences  # of the term with which each begins
    end: Ints  # of the line of its last term, in milliseconds
    marked: Ints  # bit i is set if the term i places after the first belongs to it
    scores: Floats

    @classmethod
    def unbroken(
        cls, first: Occurrences, end: Ints, length: Ints | int, scores: Floats | float
    ) -> "Matches":
        """Of `length` terms in a row."""
        return cls(first, end, np.full(len(first), 2**length - 1), np.full(len(first), scores))

    def take(self, indices: Ints) -> "Matches":
        return Matches._make(column.take(indices) for column in self)


class Concordance:
    """The occurrences of every stem that will be asked for, each in order of place."""

    def __init__(self, occurrences: Mapping[str, Occurrences]) -> None:
        self._occurrences = occurrences
        self._places = {stem: _places_of(found) for stem, found in occurrences.items()}

    def phrases(self, keywords: Keywords) -> Matches:
        found = self.in_a_row(keywords.stems)
        forms = zip(found, map(form_of, keywords.terms), strict=True)
        is_verbatim = np.all([term["form"] == form for term, form in forms], axis=0)
        scores = np.where(is_verbatim, VERBATIM, INFLECTED)
        return Matches.unbroken(found[0], found[-1]["end"], len(found), scores)

    def scattered(self, keywords: Keywords) -> Matches:
        """From each place of a part, the nearest places after it of all the others."""
        parts = [_Part.of(self.in_a_row(stems)) for stems in dict.fromkeys(keywords.parts)]
        parts.sort(key=lambda part: len(part.first))  # the rarest rules out the most
        by_leader = (_led_by(leader, parts) for leader in parts)
        matches = Matches._make(map(np.concatenate, zip(*by_leader, strict=True)))
        return matches.take(np.argsort(matches.first["place"], kind="stable"))

    def in_a_row(self, pattern: Pattern) -> list[Occurrences]:
        """For each stem of the pattern, its occurrence wherever the whole pattern stands."""
        stems = [(offset, stem) for offset, stem in enumerate(pattern) if stem]
        (offset, rarest), *others = sorted(stems, key=lambda pair: len(self._places[pair[1]]))
        if not others:
            return [self._occurrences[rarest]]
        begins = self._places[rarest][:-1] - offset
        for offset, stem in others:
            places, wanted = self._places[stem], begins + offset
            begins = begins[places[places.searchsorted(wanted)] == wanted]
        return [
            self._occurrences[stem].take(self._places[stem].searchsorted(begins + offset))
            for offset, stem in stems
        ]


class _Part(NamedTuple):
    """Everywhere that one part of the keywords stands."""

    first: Occurrences
    places: Ints
    end: Ints
    length: int

    @classmethod
    def of(cls, terms: Sequence[Occurrences]) -> "_Part":
        return cls(terms[0], _places_of(terms[0]), terms[-1]["end"], len(terms))


def _led_by(leader: _Part, parts: Sequence[_Part]) -> Matches:
    kept, begins = np.arange(len(leader.first)), leader.places[:-1]
    marked, end = np.full(len(kept), 2**leader.length - 1), leader.end
    for part in (part for part in parts if part is not leader):
        nearest = part.places.searchsorted(begins)
        distance = part.places[nearest] - begins
        near = np.flatnonzero(distance <= REACH - part.length)
        kept, begins = kept[near], begins[near]
        marked = marked[near] | (2**part.length - 1) << distance[near]
        end = np.maximum(end[near], part.end[nearest[near]])
    far, side_by_side = SCATTERED
    spanned = np.frexp(marked)[1]  # the number of bits
    scores = far + (side_by_side - far) * np.bitwise_count(marked) / spanned
    return Matches(leader.first.take(kept), end, marked, scores)


def _places_of(occurrences: Occurrences) -> Ints:
    return np.append(occurrences["place"], _BEYOND)
