"""Putting a glossary's terms in place of what was misheard.

A term is tried only where the draft has something spelt much like it, and is taken only if the
model finds it likely enough. So a glossary of any length can neither drop a sentence nor add one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz import fuzz, process

from catalog.folding import fold
from indexer.words.boundaries import UNSPACED
from indexer.words.whisper.writing import Draft

_ALIKE = 65  # percent of the letters
_LONGEST = 16  # tokens of the draft that one term may replace
_MOST_TRIALS = 40  # in a window
_FOLLOWING = 2  # tokens after a term that must still fit

# The log probability that a term may lose, as chosen on 635 trials in three languages. It grows
# with the likeness, and with the doubt: minus the log probability of what was heard.
_UNLIKE, _PER_PERCENT = 60, 0.2
_PER_DOUBT, _MOST_DOUBT = 4.0, 2.5
_WITHOUT_DOUBT, _PER_FIRST_DOUBT = 4.0, 15.0
_HOPELESS = 4.0  # a smaller allowance is not worth a trial

_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORDS = regex.compile(rf" ?{_LETTERS.pattern}([ '\u2019-]{_LETTERS.pattern})*")
_SOUNDS = [
    (regex.compile(spelling), sound)
    for spelling, sound in {
        "y": "i",
        "ph": "f",
        "c(?=[ei])|z": "s",
        "c|qu": "k",
        r"(\D)\1": r"\1",
    }.items()
]


class Respelling(NamedTuple):
    first: int  # token of the draft
    stop: int
    text: str

    def overlaps(self, other: "Respelling") -> bool:
        return self.first < other.stop and other.first < self.stop


class Glossary:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = [term for term in dict.fromkeys(terms) if _key(term)]
        self._keys = list(map(_key, self._terms))

    def respellings(
        self, draft: Draft, tokens: Sequence[bytes], encode: Callable[[str], list[int]]
    ) -> list[Respelling]:
        """In order, and apart. `tokens` are the draft's."""
        losses = []
        for allowance, trial in sorted(self._trials(draft, tokens), reverse=True)[:_MOST_TRIALS]:
            first, stop, text = trial
            instead = [*encode(text), *draft.tokens[stop : stop + _FOLLOWING]]
            loss = draft.likelihood(first, stop + _FOLLOWING)
            if (loss := loss - draft.likelihood_instead(first, instead)) < allowance:
                losses.append((loss, trial))
        taken: list[Respelling] = []
        for _, trial in sorted(losses):
            if not any(map(trial.overlaps, taken)):
                taken.append(trial)
        return sorted(taken)

    def _trials(self, draft: Draft, tokens: Sequence[bytes]) -> Iterator[tuple[float, Respelling]]:
        """Each with its allowance. A term that was heard right gives way only to a longer one."""
        if not (self._terms and (phrases := list(_phrases(tokens)))):
            return
        keys = [_key(phrase.text) for phrase in phrases]
        likeness = process.cdist(keys, self._keys, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        trials = []
        for column in np.flatnonzero(likeness.any(axis=0)).tolist():
            likest: list[Respelling] = []  # or a term could swallow the word beside it
            for row in np.argsort(-likeness[:, column], kind="stable").tolist():
                if not likeness[row, column]:
                    break
                if not any(map(phrases[row].overlaps, likest)):
                    likest.append(_respelt(phrases[row], self._terms[column]))
                    trials.append((float(likeness[row, column]), likest[-1]))
        right = {trial for _, trial in trials}.intersection(phrases)
        for percent, trial in trials:
            if any(trial.overlaps(one) and len(trial.text) <= len(one.text) + 2 for one in right):
                continue
            doubt = min(-draft.likelihood(trial.first, trial.stop), _MOST_DOUBT)
            allowance = _PER_PERCENT * (percent - _UNLIKE) + _PER_DOUBT * doubt
            if percent < 100:  # else only the spelling differs
                allowance = min(allowance, _WITHOUT_DOUBT + _PER_FIRST_DOUBT * doubt)
            if allowance >= _HOPELESS:
                yield allowance, trial


def _phrases(tokens: Sequence[bytes]) -> Iterator[Respelling]:
    """Runs of whole words within a sentence, without the punctuation around them."""
    edges = [place for place in range(len(tokens) + 1) if not _is_within_a_word(tokens, place)]
    for first in edges:
        for stop in (edge for edge in edges if first < edge <= first + _LONGEST):
            text = b"".join(tokens[first:stop]).decode(errors="replace")
            if _WORDS.fullmatch(text):
                yield Respelling(first, stop, text)


def _is_within_a_word(tokens: Sequence[bytes], place: int) -> bool:
    """A token may hold only some bytes of a letter."""
    before, after = (
        b"".join(side).decode(errors="ignore") for side in (tokens[:place], tokens[place:])
    )
    return bool(_LETTERS.match(before[-1:]) and _LETTERS.match(after) and not UNSPACED.match(after))


def _respelt(heard: Respelling, term: str) -> Respelling:
    """It keeps its leading space, and its capital."""
    bare = heard.text.lstrip()
    written = term[0].upper() + term[1:] if bare[0].isupper() and term.islower() else term
    return heard._replace(text=heard.text.removesuffix(bare) + written)


def _key(text: str) -> str:
    """Roughly how it sounds."""
    key = "".join(_LETTERS.findall(fold(text)))
    for pattern, sound in _SOUNDS:
        key = pattern.sub(sound, key)
    return key
