"""Where the topic of some speech changes, and the words that set each part apart."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from catalog.vocabulary import Span
from catalog.words import Line
from indexer.words.boundaries import SENTENCE_END
from indexer.words.terms import Term, terms_of

_LONGEST_TOPIC = 1200.0  # seconds; this keeps the work in proportion to the length
_PAUSE = 1.0  # seconds; without punctuation, a sentence is taken to start after one
_PRIOR = 0.3  # uses of each word with which a part begins; with more, fewer parts are found
_NAMING = 3  # phrases


class Phrase(NamedTuple):
    """A word of substance, or two in a row."""

    time: float  # at which its sentence starts
    stems: tuple[str, ...]
    text: str


def phrases_of(lines: Sequence[Line]) -> list[Phrase]:
    """In order. The language is the one whose stop words are the most frequent."""
    if not lines:
        return []
    terms = [terms_of(line.text) for line in lines]
    counts = Counter(term.folded for some in terms for term in some)
    stop = max(_stop_lists(), key=lambda words: sum(counts[w] for w in words & counts.keys()))
    found, time, before = [], 0.0, None
    for line, own in zip(lines, terms, strict=True):
        if not before or SENTENCE_END.search(before.text) or line.start - before.end >= _PAUSE:
            time = line.start
        for first, *rest in _runs(line.text, own, stop):
            run = first, *rest
            stems = tuple(term.stem for term in run)
            key = ("".join(stems),) if first.unspaced else stems
            found.append(Phrase(time, key, line.text[first.start : run[-1].end]))
        before = line
    return found


def topic_starts(phrases: Sequence[Phrase], span: Span, shortest: float) -> list[float]:
    """The changes inside a span, by Bayesian segmentation (Eisenstein and Barzilay, EMNLP 2008).

    Each part learns its own frequencies of words as it goes, and costs the length of their code.
    A further part must learn them anew, so speech on one subject stays whole.
    """
    words = [one for one in phrases if len(one.stems) == 1 and span.start <= one.time < span.end]
    if not words:
        return []
    kinds, ids = np.unique([one.stems[0] for one in words], return_inverse=True)
    times, firsts = np.unique([one.time for one in words], return_index=True)
    times, firsts = np.array([span.start, *times[1:], span.end]), np.append(firsts, len(ids))
    earlier, counts = np.zeros(len(ids), np.int64), np.zeros(len(kinds), np.int64)
    for place, kind in enumerate(ids.tolist()):
        earlier[place], counts[kind] = counts[kind], counts[kind] + 1
    # A word's chance is its uses so far in the part, over all words so far, each with the prior.
    so_far = np.arange(len(ids))
    gains, losses = np.log(so_far + _PRIOR), np.log(so_far + _PRIOR * len(kinds)).cumsum()

    cost, came_from = np.append(0.0, np.full(len(times) - 1, np.inf)), np.zeros(len(times), int)
    for at, first in enumerate(firsts[:-1].tolist()):
        nearest = max(int(times.searchsorted(times[at] + shortest)), at + 1)
        farthest = int(times.searchsorted(times[at] + max(_LONGEST_TOPIC, 3 * shortest)))
        ends = np.arange(nearest, min(max(farthest, nearest) + 1, len(times)))
        if len(ends) and cost[at] < np.inf:
            own, sizes = slice(first, firsts[ends[-1]]), firsts[ends] - first
            before = np.bincount(ids[:first], minlength=len(kinds))
            saved = np.cumsum(gains[earlier[own] - before[ids[own]]])[sizes - 1]
            total = cost[at] + losses[sizes - 1] - saved + math.log(len(ids))
            better = total < cost[ends]
            cost[ends[better]], came_from[ends[better]] = total[better], at
    starts, at = [], len(times) - 1
    while at := came_from[at]:
        starts.append(float(times[at]))
    return starts[::-1]


def topic_names(phrases: Sequence[Phrase], spans: Sequence[Span]) -> list[str]:
    """For each span, phrases that it repeats and the others lack. Empty if it has no words."""
    times, everywhere = [one.time for one in phrases], Counter(one.stems for one in phrases)
    bounds = np.searchsorted(times, np.reshape(spans, (-1, 2))).tolist()
    return [_name(phrases[first:last], everywhere) for first, last in bounds]


def _name(phrases: Sequence[Phrase], everywhere: Counter[tuple[str, ...]]) -> str:
    counts = Counter(one.stems for one in phrases)
    spellings = Counter((one.stems, one.text) for one in phrases)
    usual = {stems: text for (stems, text), _ in reversed(spellings.most_common())}

    def merit(stems: tuple[str, ...]) -> tuple[float, int]:
        count = counts[stems]
        return (count - 0.9) * count / everywhere[stems] * len(stems) ** 1.5, len(usual[stems])

    chosen: list[tuple[str, ...]] = []
    for stems in sorted(counts, key=merit, reverse=True):
        if len(chosen) < _NAMING and not any(set(stems) & set(other) for other in chosen):
            chosen.append(stems)
    name = ", ".join(usual[stems] for stems in chosen)
    return name[:1].upper() + name[1:]


def _runs(text: str, terms: Sequence[Term], stop: frozenset[str]) -> Iterator[tuple[Term, ...]]:
    """In a script without spaces, two characters stand for a word."""

    def counts(term: Term) -> bool:
        is_long = term.unspaced or len(term.folded) > 2
        return is_long and term.folded not in stop and not term.folded.isdecimal()

    yield from ((term,) for term in terms if counts(term) and not term.unspaced)
    for first, second in pairwise(terms):
        is_one_phrase = text[first.end : second.start] in ("", " ", "-")
        if is_one_phrase and counts(first) and counts(second):
            yield first, second


@cache
def _stop_lists() -> list[frozenset[str]]:
    lists = map(get_stop_words, sorted(AVAILABLE_LANGUAGES))
    return [frozenset(term.folded for term in terms_of(" ".join(words))) for words in lists]
