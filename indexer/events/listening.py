"""One pass over a video's sound, which tells who speaks in each shot (ClassMiner, section 4.2)."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from catalog.arrays import Floats
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.events.clips import RATE, clip_count, is_audible, measure_clip
from indexer.events.cues import Turn, joined
from indexer.events.speakers import Speakers, Voice
from indexer.media.sound import read_sound

_FEWEST_FRAMES = 40  # for a covariance of 14 coefficients

PARAMETERS = Path(__file__).with_name("speech.json")


@dataclass(frozen=True, slots=True)
class ShotSound:
    audible: bool = False
    turns: tuple[Turn, ...] = ()
    voice: Voice | None = None  # of all its speech
    representative: Voice | None = None  # of the clip that is most like speech


@dataclass(slots=True)
class _SpeechSoFar:
    audible: bool = False
    clip_seconds: list[float] = field(default_factory=list)  # of each clip of speech
    voice: Voice | None = None
    representative: Voice | None = None
    best_odds: float = 0.0


def listen(path: Location, spans: Sequence[Span]) -> list[ShotSound]:
    """The sound of each span; they are in order of time. Missing or broken sound is silence."""
    with closing(read_sound(path, RATE)) as blocks:
        return hear(blocks, spans)


def hear(blocks: Iterable[Floats], spans: Sequence[Span]) -> list[ShotSound]:
    """As `listen`, from consecutive blocks of mono sound at `RATE` that start at time zero."""
    shots = [_SpeechSoFar() for _ in spans]
    speakers = Speakers()
    for index, samples in _clips(iter(blocks), spans):
        if not is_audible(samples):
            continue
        shot, clip = shots[index], measure_clip(samples)
        shot.audible = True
        odds = speech_odds(clip.features)
        if odds > 0 and len(clip.mfccs) >= _FEWEST_FRAMES:
            voice = Voice.of(clip.mfccs)
            speakers.hear(voice)
            shot.voice = shot.voice + voice if shot.voice else voice
            shot.clip_seconds.append(len(samples) / RATE)
            if odds > shot.best_odds:
                shot.representative, shot.best_odds = voice, odds
    numbers = iter(speakers.numbers())
    return [
        ShotSound(
            shot.audible,
            joined(Turn(next(numbers), seconds) for seconds in shot.clip_seconds),
            shot.voice,
            shot.representative,
        )
        for shot in shots
    ]


def _clips(blocks: Iterator[Floats], spans: Sequence[Span]) -> Iterator[tuple[int, Floats]]:
    """Each span's position with each of its clips, holding no more than a clip and a block."""
    held: Floats = np.empty(0, np.float32)
    held_from = 0
    for index, span in enumerate(spans):
        edges = np.linspace(*span, clip_count(span.duration) + 1).clip(min=0)
        for start, end in pairwise(np.round(edges * RATE).astype(int)):
            while held_from + len(held) < end and (block := next(blocks, None)) is not None:
                passed = min(max(start - held_from, 0), len(held))
                held, held_from = np.concatenate([held[passed:], block]), held_from + passed
            yield index, held[max(start - held_from, 0) : max(end - held_from, 0)]


def speech_odds(features: Floats) -> float:
    """The log odds that a clip with these (14,) features is speech, by two Gaussian mixtures.

    scikit-learn fits them (benchmarks/events/fit_speech.py). Scoring is a few lines of NumPy,
    which spares mining the import.
    """
    speech, other = (_log_density(features, **_mixtures()[name]) for name in ("speech", "other"))
    return speech - other


def _log_density(features: Floats, weights: Floats, means: Floats, whitening: Floats) -> float:
    """Up to a constant. `whitening` holds the Cholesky factor of each component's precision."""
    distances = (np.einsum("kf,kfg->kg", features - means, whitening) ** 2).sum(axis=1)
    scales = np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    return float(np.logaddexp.reduce(np.log(weights) + scales - distances / 2))


@cache
def _mixtures() -> dict[str, dict[str, Floats]]:
    mixtures = json.loads(PARAMETERS.read_bytes())["mixtures"]
    return {
        name: {field: np.array(values) for field, values in mixture.items()}
        for name, mixture in mixtures.items()
    }
