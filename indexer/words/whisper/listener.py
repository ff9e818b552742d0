"""The language of one window of speech, and its words with their times."""

import codecs
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from catalog.arrays import Floats
from catalog.errors import InvalidInput
from catalog.words import Line
from indexer.words.boundaries import SENTENCE_END, UNSPACED
from indexer.words.whisper.glossary import Glossary
from indexer.words.whisper.network import RATE, Decoding, Network
from indexer.words.whisper.scripts import foreign_tokens, token_bytes
from indexer.words.whisper.timing import token_starts
from indexer.words.whisper.writing import looping, write

_SLOWEST_START, _SLOWEST_BYTE = 0.3, 0.1  # seconds
_SKIPPED = 2.0  # seconds; a word that is this much too long covers speech that was passed over


class Heard(NamedTuple):
    decoding: Decoding
    seconds: float
    languages: dict[str, float]  # their probabilities
    no_speech: float  # its probability


class Reading(NamedTuple):
    words: list[Line]  # each brings its own leading space
    likelihood: float  # the mean log probability of a token


class Listener:
    def __init__(self, folder: Path, threads: int | None) -> None:
        from tokenizers import Tokenizer

        self._network = Network(folder, threads)
        self._tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._languages: dict[str, int] = {
            name.strip("<|>"): token for name, token in self._network.config["lang_to_id"].items()
        }
        self._end = self._special("endoftext")
        self._bytes = [token_bytes(self._tokenizer.id_to_token(n) or "") for n in range(self._end)]
        self._barred = cache(self._barred_in)

    def hear(self, samples: Floats) -> Heard:
        decoding = self._network.hear(samples)
        _, [logits] = decoding.append(None, [self._special("startoftranscript")])
        spoken = softmax(logits[list(self._languages.values())]).tolist()
        languages = dict(zip(self._languages, spoken, strict=True))
        no_speech = softmax(logits)[self._special("notimestamps") - 1]  # its name varies
        return Heard(decoding, len(samples) / RATE, languages, float(no_speech))

    def read(self, heard: Heard, language: str, glossary: Glossary) -> Reading:
        """It may stop short of the sound."""
        if language not in self._languages:
            raise InvalidInput(f'the speech model does not know the language "{language}"')
        task = [self._languages[language], *map(self._special, ("transcribe", "notimestamps"))]
        draft = write(heard.decoding, task, self._barred(language), self._end)
        count = len(draft.tokens) - max(looping(draft.tokens), 1)
        tokens = [self._bytes[token] for token in draft.tokens[:count]]
        attention = heard.decoding.attention(draft.rows[count])[len(task) :]
        starts = token_starts(attention, heard.seconds).tolist()
        for first, stop, text in reversed(glossary.respellings(draft, tokens, self._encode)):
            tokens[first:stop], starts[first + 1 : stop] = [text.encode()], []
        words = list(words_of(tokens, starts))
        is_cut = draft.tokens[-1] != self._end and len(words) > 1
        likelihood = draft.likelihood(0, count + 1) / (count + 1)
        return Reading(words[:-1] if is_cut else words, likelihood)

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _special(self, name: str) -> int:
        return int(self._tokenizer.token_to_id(f"<|{name}|>"))

    def _barred_in(self, language: str) -> Floats:
        barred = np.zeros(self._network.config["vocab_size"], np.float32)
        barred[self._network.config["suppress_tokens"]] = -np.inf
        barred[foreign_tokens(self._bytes, language)] = barred[self._end + 1 :] = -np.inf
        return barred


def words_of(tokens: Sequence[bytes], starts: Sequence[float]) -> Iterator[Line]:
    """`starts` has one more, for the end. The first word of a sentence leaves out the pause."""
    opens = True
    for word in _joined(tokens, starts):
        longest = _SLOWEST_START + _SLOWEST_BYTE * len(word.text.encode())
        is_stretched = word.end - word.start > longest + (0 if opens else _SKIPPED)
        yield word._replace(start=word.end - longest) if is_stretched else word
        opens = bool(SENTENCE_END.search(word.text))


def _joined(tokens: Sequence[bytes], starts: Sequence[float]) -> Iterator[Line]:
    """Punctuation adds nothing to a word's time."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    word: Line | None = None
    start = starts[0]
    for token, end in zip(tokens, starts[1:], strict=True):
        if not (text := decoder.decode(token)):
            continue  # the first bytes of a letter
        is_said = not text.isascii() or any(map(str.isalnum, text))
        if word and not (text[0].isspace() or UNSPACED.match(text)):
            word = Line(word.start, end if is_said else word.end, word.text + text)
        else:
            yield from [word] if word else []
            word = Line(start, end, text)
        start = end
    yield from [word] if word else []
