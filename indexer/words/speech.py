"""Speech recognition, half a minute at a time, and only where a voice is heard."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from catalog.arrays import Floats
from catalog.storage.locations import Location
from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Line, Origin, Track
from indexer.media.sound import read_sound
from indexer.words.lines import plain
from indexer.words.scripts import foreign_tokens, token_bytes
from indexer.words.terms import terms_of
from indexer.words.whisper import converted_model

RATE = 16_000

_WINDOW = 30 * RATE  # what Whisper hears at once
_SUBTITLED = 0.9  # of a piece's voiced time; subtitles leave out a laugh or a hesitation
_LEAD_IN = 1.0  # seconds of a window that may go to waste before the first voice
_CUT_SHORT = 0.5  # seconds; a voice that ends this near the end of a window may go on
_LAST_BREATH = 0.8  # seconds before the end of the voice, which includes its padding
_SHORTEST_VOICE_MS = 250
_ANOTHER_LANGUAGE = 0.8  # probability; a few words on their own are often misjudged
_SURE = -1.0  # mean log probability of a token; this limit and the next are Whisper's own
_REPETITIVE = 2.4  # compression ratio of a text that is caught in a loop
_LONGEST_REPEAT = 4  # tokens, once a window has looped
_ECHO = 0.5  # seconds after a word within which the next window may hear its tail
_LONGEST_LINE = 3.5  # seconds
_PAUSE = 0.5
_SENTENCE_ENDS = (".", "?", "!", "\N{IDEOGRAPHIC FULL STOP}")


class SpeechWindow(NamedTuple):
    start: float
    samples: Floats  # unbroken sound, so that no word can be timed into another stretch
    voiced: list[Span]  # in seconds from `start`

    def share_within(self, spans: Sequence[Span]) -> float:
        """Of its voiced time. The spans do not overlap."""
        first, last = (np.array(self.voiced) + self.start).T
        since, until = np.reshape(spans, (-1, 2, 1)).swapaxes(0, 1)
        shared = np.minimum(last, until) - np.maximum(first, since)  # (spans, voiced)
        return float(shared.clip(0).sum() / (last - first).sum())


def recognise_speech(
    path: Location,
    duration: float,
    models: Path,
    threads: int | None,
    subtitled: Sequence[Span] = (),
    progress: Progress = ignore_progress,
) -> list[Track]:
    """One track of the speech that subtitles leave out, or none. Only then is the model loaded.

    The spans of `subtitled` do not overlap. A track of several languages states none, since any
    one of them may be spoken only in hidden shots.
    """
    languages: set[str] = set()

    def blocks() -> Iterator[Floats]:
        heard = 0.0
        for block in read_sound(path, RATE):
            progress(min(heard / duration, 1.0))
            yield block
            if (heard := heard + len(block) / RATE) >= duration:
                return

    def windows() -> Iterator[list[Line]]:
        language = ""
        for piece in voiced_pieces(blocks()):
            if piece.share_within(subtitled) >= _SUBTITLED:
                continue
            model = _model(models, threads)
            detected, probability, _ = model.detect_language(piece.samples)
            if detected == "ur" and probability < _ANOTHER_LANGUAGE:
                detected = "hi"  # they sound alike, and Whisper often wavers on Hindi
            if not language or probability >= _ANOTHER_LANGUAGE:
                language = detected
            for words in filter(None, _windows(model, piece, language)):
                languages.add(language)
                yield words

    lines = lines_of(joined(windows()))
    only = languages.pop() if len(languages) == 1 else ""
    return [Track(Origin.SPEECH, "", lines, only)] if lines else []


def voiced_pieces(blocks: Iterable[Floats]) -> Iterator[SpeechWindow]:
    """Pieces of one window at most, which begin and end at pauses where there are any."""
    remaining = iter(blocks)
    held, position, ended = np.empty(0, np.float32), 0, False
    while len(held) or not ended:
        while len(held) <= _WINDOW and not ended:
            block = next(remaining, None)
            ended = block is None
            held = held if block is None else np.concatenate([held, block])
        voiced = _voiced(held[:_WINDOW])
        if not voiced:
            used = len(held) if len(held) <= _WINDOW else _WINDOW - RATE
        elif voiced[0].start > _LEAD_IN:
            used = round(voiced[0].start * RATE)
        else:
            may_go_on = len(held) > _WINDOW and voiced[-1].end > _WINDOW / RATE - _CUT_SHORT
            voiced = voiced[:-1] if may_go_on and len(voiced) > 1 else voiced
            used = round(voiced[-1].end * RATE)
            yield SpeechWindow(position / RATE, held[:used], voiced)
        held, position = held[used:], position + used


def is_repetitive(text: str) -> bool:
    """Whisper's own test compresses UTF-8, where any Thai, Hindi or Tamil looks like a loop.

    Here every letter takes one byte, whatever its script.
    """
    numbers = {letter: number % 256 for number, letter in enumerate(dict.fromkeys(text))}
    packed = bytes(numbers[letter] for letter in text)
    return len(packed) > _REPETITIVE * len(zlib.compress(packed))


def joined(windows: Iterable[Sequence[Line]]) -> list[Line]:
    """A window starts where the last word is thought to end, and so may hear that word again."""
    words: list[Line] = []
    for first, *rest in filter(None, windows):
        if words and first.end - words[-1].end <= _ECHO and _bare(first) == _bare(words[-1]):
            words[-1] = words[-1]._replace(end=max(first.end, words[-1].end))
        else:
            words.append(first)
        words += rest
    return words


def lines_of(words: Iterable[Line]) -> list[Line]:
    """Short lines, broken at pauses and after sentences. A word brings its own leading space."""
    lines: list[Line] = []
    for word in words:
        last = lines[-1] if lines else None
        is_one_word = word.text[:1].isascii() and not word.text.startswith(" ")  # as in `-ray`
        if (
            last
            and word.start - last.end < _PAUSE
            and (is_one_word or word.end - last.start <= _LONGEST_LINE)
            and (is_one_word or not last.text.endswith(_SENTENCE_ENDS))
        ):
            lines[-1] = Line(last.start, max(last.end, word.end), last.text + word.text)
        else:
            lines.append(word)
    tidy = (Line(round(start, 2), round(end, 2), plain(text)) for start, end, text in lines)
    return [line._replace(end=max(line.end, line.start + 0.1)) for line in tidy if line.text]


def _voiced(samples: Floats) -> list[Span]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    if not samples.any():
        return []
    options = VadOptions(
        min_speech_duration_ms=_SHORTEST_VOICE_MS,
        max_speech_duration_s=12,
        min_silence_duration_ms=300,
        speech_pad_ms=300,
    )
    found = get_speech_timestamps(samples, options, RATE)
    return [Span(one["start"] / RATE, one["end"] / RATE) for one in found]


def _bare(word: Line) -> str:
    return " ".join(term.folded for term in terms_of(word.text))


def _windows(
    model: Any,
    piece: SpeechWindow,
    language: str,
    start: float = 0.0,
    has_looped: bool = False,
) -> Iterator[list[Line]]:
    """The words of each window. Where Whisper stops short in a piece, it starts another.

    A window that loops is heard again with repeats forbidden. Nothing is left to chance.
    """
    segments, _ = model.transcribe(
        piece.samples,
        language=language,
        clip_timestamps=[start],
        beam_size=3,
        temperature=0.0,
        no_repeat_ngram_size=_LONGEST_REPEAT + 1 if has_looped else 0,
        suppress_tokens=[-1, *_foreign(model, language)],
        compression_ratio_threshold=None,  # it would prefer a translation to Hindi in Devanagari
        condition_on_previous_text=False,  # or a hidden word could colour the next ones
        word_timestamps=True,
    )
    for seek, group in groupby(_until_last_breath(segments, piece), lambda segment: segment.seek):
        window = list(group)
        loops = is_repetitive("".join(segment.text for segment in window))
        if loops and not has_looped:
            yield from _windows(model, piece, language, seek / model.frames_per_second, True)
            return
        if not loops and window[0].avg_logprob >= _SURE:
            yield [
                Line(piece.start + span.start, piece.start + span.end, word.word)
                for segment in window
                for word in segment.words
                if (span := _while_voiced(Span(float(word.start), float(word.end)), piece.voiced))
            ]


def _until_last_breath(segments: Iterable[Any], piece: SpeechWindow) -> Iterator[Any]:
    """Whisper would go on to find words in it."""
    for segment in segments:
        yield segment
        if segment.end > piece.voiced[-1].end - _LAST_BREATH:
            return


def _while_voiced(word: Span, voiced: Sequence[Span]) -> Span | None:
    """Whisper stretches a word over the pause beside it. One that lies in a pause is invented."""
    shared = [Span(max(word.start, span.start), min(word.end, span.end)) for span in voiced]
    longest = max(shared, key=lambda span: span.duration)
    return longest if longest.duration >= 0 else None


@cache
def _foreign(model: Any, language: str) -> list[int]:
    tokenizer = model.hf_tokenizer
    tokens = map(tokenizer.id_to_token, range(tokenizer.token_to_id("<|endoftext|>")))
    return foreign_tokens(list(map(token_bytes, tokens)), language)


@cache
def _model(models: Path, threads: int | None) -> Any:
    from faster_whisper import WhisperModel

    folder = str(converted_model(models))
    return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=threads or 0)
