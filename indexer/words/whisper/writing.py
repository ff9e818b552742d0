"""The likeliest text of one window: a beam search that is only as wide as the model is in doubt."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from indexer.words.whisper.network import Decoding

_WIDTH = 4
_MARGIN = 2.0  # log probability by which a text may trail the best
_SAME_ENDING = 3  # tokens; of texts that end alike, only the best goes on
_PER_TOKEN = 0.3  # what a token usually costs; without it, a text would gain by stopping short
_LONGEST = 224  # tokens, as in Whisper's training
_SHORTEST_LOOP = 16  # tokens, in three rounds or more


class Draft(NamedTuple):
    decoding: Decoding
    barred: Floats  # added to the logits: 0, or minus infinity
    tokens: tuple[int, ...] = ()  # the last ends the text, unless it grew too long or looped
    rows: tuple[int, ...] = ()  # in the decoding, at which each token was chosen
    likelihoods: tuple[Floats, ...] = ()  # the log probabilities of all tokens there
    score: float = 0.0

    def likelihood(self, first: int, stop: int) -> float:
        chosen = zip(self.likelihoods[first:stop], self.tokens[first:stop], strict=True)
        return sum(float(likelihoods[token]) for likelihoods, token in chosen)

    def likelihood_instead(self, first: int, tokens: Sequence[int]) -> float:
        """Of other tokens from this place on."""
        _, logits = self.decoding.append(self.rows[first], tokens[:-1] or tokens)
        each = [self.likelihoods[first], *_likelihoods(logits + self.barred)]
        return sum(float(own[token]) for own, token in zip(each, tokens, strict=False))


def write(decoding: Decoding, task: Sequence[int], barred: Floats, end: int) -> Draft:
    """What follows the tokens of the task, which follow the decoding's first row."""
    row, logits = decoding.append(0, task)
    live, ended = [Draft(decoding, barred)], list[Draft]()
    rows, logits = range(row, row + 1), logits[-1:]
    while True:
        steps = zip(live, rows, _likelihoods(logits + barred), strict=True)
        chosen = _best([longer for step in steps for longer in _continuations(*step)])
        ended += (draft for draft in chosen if draft.tokens[-1] == end)
        live = [draft for draft in chosen if draft.tokens[-1] != end]
        if not live or len(ended) >= _WIDTH:
            return max(ended, key=attrgetter("score"))
        if looping(live[0].tokens) or len(live[0].tokens) >= _LONGEST:
            return max([*ended, live[0]], key=attrgetter("score"))
        rows, logits = decoding.extend([d.rows[-1] for d in live], [d.tokens[-1] for d in live])


def looping(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat those before them, if that is a loop."""
    for period in range(1, len(tokens) // 3 + 1):
        repeats = max(2 * period, _SHORTEST_LOOP - period)
        if len(tokens) > repeats and tokens[-repeats:] == tokens[-repeats - period : -period]:
            return repeats
    return 0


def _continuations(draft: Draft, row: int, likelihoods: Floats) -> Iterator[Draft]:
    near = np.flatnonzero(likelihoods >= likelihoods.max() - _MARGIN)
    for token in near[np.argsort(-likelihoods[near], kind="stable")[:_WIDTH]].tolist():
        yield draft._replace(
            tokens=(*draft.tokens, token),
            rows=(*draft.rows, row),
            likelihoods=(*draft.likelihoods, likelihoods),
            score=draft.score + float(likelihoods[token]) + _PER_TOKEN,
        )


def _best(drafts: list[Draft]) -> list[Draft]:
    drafts.sort(key=attrgetter("score"), reverse=True)
    by_ending: dict[tuple[int, ...], Draft] = {}
    for draft in drafts:
        if draft.score >= drafts[0].score - _MARGIN:
            by_ending.setdefault(draft.tokens[-_SAME_ENDING:], draft)
    return list(by_ending.values())[:_WIDTH]


def _likelihoods(logits: Floats) -> Floats:
    logits = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True)))
