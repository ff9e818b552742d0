"""Same or different speaker: balanced accuracy over pairs of stretches of speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.recordings import Half, recordings, sound_by_speaker, whole_sound
from catalog.arrays import Floats, Mask
from indexer.events.clips import CLIP_SECONDS, RATE, clips_of
from indexer.events.listening import speech_odds
from indexer.events.speakers import Voice, delta_bic

_STRETCH_SECONDS = 4.5  # a usual shot
_QUIETER = 10 ** (-20 / 20)
_PENALTIES = np.arange(1, 3.01, 0.1)


@dataclass(frozen=True, slots=True)
class _HeardUtterance:
    whole: Voice
    representative: Voice


@dataclass(frozen=True, slots=True)
class _Utterance:
    speaker: str
    company: frozenset[str]  # stretches are compared if they share anyone here
    loud: _HeardUtterance
    quiet: _HeardUtterance


def speaker_rows(data: Path, half: Half) -> list[dict[str, object]]:
    """The paper's test gets the penalty that is best on the very pairs that it is scored on."""
    rows: list[dict[str, object]] = []
    for corpus, stretches in _corpora(data, half).items():
        pairs = [(a, b) for a, b in combinations(stretches, 2) if a.company & b.company]
        differ = np.array([a.speaker != b.speaker for a, b in pairs])
        level = [(a.loud, b.loud) for a, b in pairs]
        uneven = [(a.loud, b.quiet) for a, b in pairs]
        accuracy = partial(_balanced_accuracy, differ)
        rows.append(
            {
                "corpus": corpus,
                "half": half,
                "same_pairs": int((~differ).sum()),
                "different_pairs": int(differ.sum()),
                "shotbase": accuracy(level, _changes),
                "shotbase_20_db_apart": accuracy(uneven, _changes),
                "paper": max(accuracy(level, partial(_paper_changes, p)) for p in _PENALTIES),
            }
        )
    return rows


def _changes(first: _HeardUtterance, second: _HeardUtterance) -> bool:
    return bool(delta_bic(first.whole, [second.whole])[0] < 0)


def _paper_changes(penalty: float, first: _HeardUtterance, second: _HeardUtterance) -> bool:
    change = delta_bic(first.representative, [second.representative], penalty=penalty, drift=0)
    return bool(change[0] < 0)


def _balanced_accuracy(
    differ: Mask,
    pairs: Sequence[tuple[_HeardUtterance, _HeardUtterance]],
    test: Callable[[_HeardUtterance, _HeardUtterance], bool],
) -> float:
    found = np.array([test(*pair) for pair in pairs])
    return round(float(found[differ].mean() + (~found[~differ]).mean()) / 2, 3)


def _corpora(data: Path, half: Half) -> dict[str, list[_Utterance]]:
    found = recordings(data, half)
    readers = frozenset(entry["speaker"] for entry in found.readers)
    return {
        "LibriSpeech": [
            stretch
            for entry in found.readers
            for stretch in _stretches(entry["speaker"], readers, whole_sound(entry))
        ],
        "within one meeting": [
            stretch
            for entry in found.meetings
            for speaker, sound in sound_by_speaker(entry).items()
            if speaker
            for stretch in _stretches(speaker, frozenset(t[2] for t in entry["turns"]), sound)
        ],
    }


def _stretches(speaker: str, company: frozenset[str], sound: Floats) -> list[_Utterance]:
    if len(sound) < CLIP_SECONDS * RATE:
        return []
    pieces = np.array_split(sound, max(round(len(sound) / RATE / _STRETCH_SECONDS), 1))
    return [
        _Utterance(speaker, company, _heard(p), _heard(_as_16_bits(p * _QUIETER))) for p in pieces
    ]


def _as_16_bits(sound: Floats) -> Floats:
    return np.round(sound * 2**15) / 2**15


def _heard(sound: Floats) -> _HeardUtterance:
    clips = clips_of(sound)
    representative = max(clips, key=lambda clip: speech_odds(clip.features))
    return _HeardUtterance(
        Voice.of(np.vstack([c.mfccs for c in clips])), Voice.of(representative.mfccs)
    )
