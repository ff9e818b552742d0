"""Speech recognition, half a minute at a time, and only where a voice is heard."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Line, Origin, Track
from indexer.media.sound import read_sound
from indexer.words.boundaries import SENTENCE_END
from indexer.words.lines import plain
from indexer.words.terms import terms_of
from indexer.words.whisper.network import RATE, WINDOW
from indexer.words.whisper.recogniser import Recogniser

_SUBTITLED = 0.9  # of a piece's voiced time; subtitles leave out a laugh or a hesitation
_LEAD_IN = 1.0  # seconds of a window that may go to waste before the first voice
_CUT_SHORT = 0.5  # seconds; a voice that ends this near the end of a window may go on
_UNHEARD = 2.0  # seconds of voice without a word, with its padding, that are heard again
# Whisper may time a word on the wrong side of a pause. So a window holds only pauses that
# `Kind.margins` covers, with the padding of both voices and the word itself.
_LONGEST_PAUSE = 2.5  # seconds
_SHORTEST_VOICE_MS = 250
_ECHO = 0.5  # seconds after a word within which the next window may hear its tail
_LONGEST_LINE = 3.5  # seconds
_PAUSE = 0.5


class Expected(NamedTuple):
    """What is known of a video's speech beforehand."""

    subtitled: Sequence[Span] = ()  # they do not overlap
    language: str = ""
    terms: Sequence[str] = ()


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
    settings: Settings,
    expected: Expected,
    progress: Progress = ignore_progress,
) -> list[Track]:
    """One track of the speech that subtitles leave out, or none. Only then is the model loaded.

    A track of several languages states none, since any one of them may be spoken only in hidden
    shots.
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
        recogniser = Recogniser(settings, expected.language, expected.terms)
        for piece in voiced_pieces(blocks()):
            if piece.share_within(expected.subtitled) < _SUBTITLED:
                whole = Span(0, len(piece.samples) / RATE)
                for words in filter(None, _windows(recogniser, piece, whole)):
                    languages.add(recogniser.language)
                    yield words

    lines = lines_of(joined(windows()))
    only = languages.pop() if len(languages) == 1 else ""
    return [Track(Origin.SPEECH, "", lines, only)] if lines else []


def voiced_pieces(blocks: Iterable[Floats]) -> Iterator[SpeechWindow]:
    """Pieces of one window at most, which begin and end at pauses where there are any."""
    remaining = iter(blocks)
    held, position, ended = np.empty(0, np.float32), 0, False
    while len(held) or not ended:
        while len(held) <= WINDOW and not ended:
            block = next(remaining, None)
            ended = block is None
            held = held if block is None else np.concatenate([held, block])
        voiced = _until_a_long_pause(_voiced(held[:WINDOW]))
        if not voiced:
            used = len(held) if len(held) <= WINDOW else WINDOW - RATE
        elif voiced[0].start > _LEAD_IN:
            used = round(voiced[0].start * RATE)
        else:
            may_go_on = len(held) > WINDOW and voiced[-1].end > WINDOW / RATE - _CUT_SHORT
            voiced = voiced[:-1] if may_go_on and len(voiced) > 1 else voiced
            used = round(voiced[-1].end * RATE)
            yield SpeechWindow(position / RATE, held[:used], voiced)
        held, position = held[used:], position + used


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
            and (is_one_word or not SENTENCE_END.search(last.text))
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


def _until_a_long_pause(voiced: list[Span]) -> list[Span]:
    for count, (before, after) in enumerate(pairwise(voiced), 1):
        if after.start - before.end > _LONGEST_PAUSE:
            return voiced[:count]
    return voiced


def _bare(word: Line) -> str:
    return " ".join(term.folded for term in terms_of(word.text))


def _windows(recogniser: Recogniser, piece: SpeechWindow, part: Span) -> Iterator[list[Line]]:
    """Runs of words, in order. A voice that Whisper passes over is heard again by itself.

    No window is told the words before it, or a hidden word could colour the next ones.
    """
    heard = recogniser.words_in(piece.samples[round(part.start * RATE) : round(part.end * RATE)])
    run: list[Line] = []
    since = part.start
    for word in [*heard, None] if heard else []:
        gap = Span(since, part.start + word.start if word else part.end)
        voice = sum(max(min(gap.end, s.end) - max(gap.start, s.start), 0) for s in piece.voiced)
        if voice >= _UNHEARD and gap.duration < part.duration - _ECHO:
            yield run
            yield from _windows(recogniser, piece, gap)
            run = []
        if word:
            since = part.start + word.end
            if span := _while_voiced(Span(gap.end, since), piece.voiced):
                run.append(Line(piece.start + span.start, piece.start + span.end, word.text))
    yield run


def _while_voiced(word: Span, voiced: Sequence[Span]) -> Span | None:
    """Whisper stretches a word over the pause beside it. One that lies in a pause is invented."""
    shared = [Span(max(word.start, span.start), min(word.end, span.end)) for span in voiced]
    longest = max(shared, key=lambda span: span.duration)
    return longest if longest.duration >= 0 else None
