"""Who speaks: clips of speech clustered by the BIC test on voices (ClassMiner, Eq. 17 to 19)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats

# Chosen on the tuning half of the readers and meetings (docs/benchmarks/events.md).
PENALTY = 1.3  # the weight of the BIC's complexity term
DRIFT = 0.31  # nats a frame
_VARIANCE_FLOOR = 1e-3  # keeps the covariance of a steady tone invertible

_BATCH = 60  # clips clustered together; a fixed size keeps time linear and memory flat
_REMEMBERED = 100  # speakers; one unheard for longer gets a new number on coming back


@dataclass(frozen=True, slots=True)
class Voice:
    """A Gaussian over frames of MFCCs. Adding two gives the Gaussian of all their frames."""

    frames: int
    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, mfccs: Floats) -> "Voice":
        """Fit to (frames, coefficients)."""
        floor = _VARIANCE_FLOOR * np.eye(mfccs.shape[1])
        mean = mfccs.mean(axis=0, dtype=np.float64)
        return cls(len(mfccs), mean, np.cov(mfccs.T, bias=True) + floor)

    def __add__(self, other: "Voice") -> "Voice":
        frames = self.frames + other.frames
        mean = (self.frames * self.mean + other.frames * other.mean) / frames
        return Voice(frames, mean, _pooled_covariances(self, [other])[0])


def delta_bic(
    voice: Voice, others: Sequence[Voice], *, penalty: float = PENALTY, drift: float = DRIFT
) -> Floats:
    """Eq. 19, per frame, between `voice` and each of `others`: below zero is another speaker.

    The likelihood ratio of Eq. 18 grows with the number of frames and the penalty only with its
    logarithm, so the paper's test (`drift=0`) parts any two long stretches of one speaker. `drift`
    is how far one speaker may differ from themselves, in nats a frame.
    """
    counts = np.array([other.frames for other in others])
    total = voice.frames + counts
    ratio = 0.5 * (
        total * _log_determinant(_pooled_covariances(voice, others))
        - voice.frames * _log_determinant(voice.covariance)
        - counts * _log_determinant(np.array([other.covariance for other in others]))
    )
    p = len(voice.mean)
    complexity = 0.5 * (p + 0.5 * p * (p + 1)) * np.log(total)
    balanced_total = 4 * voice.frames * counts / total  # the shorter stretch limits the evidence
    return np.asarray((penalty * complexity - ratio) / balanced_total + drift)


def _pooled_covariances(voice: Voice, others: Sequence[Voice]) -> Floats:
    counts = np.array([other.frames for other in others])
    share = (counts / (voice.frames + counts))[:, None, None]
    gaps = np.array([other.mean for other in others]) - voice.mean
    within = (1 - share) * voice.covariance + share * np.array([o.covariance for o in others])
    return np.asarray(within + share * (1 - share) * gaps[:, :, None] * gaps[:, None, :])


def _log_determinant(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.slogdet(matrices).logabsdet)


class Speakers:
    """Takes the clips of speech in order of time, and tells who spoke each."""

    def __init__(self) -> None:
        self._waiting: list[Voice] = []
        self._known: dict[int, Voice] = {}  # the most recently heard come last
        self._count = 0
        self._numbers: list[int] = []

    def hear(self, voice: Voice) -> None:
        self._waiting.append(voice)
        if len(self._waiting) == _BATCH:
            self._settle()

    def numbers(self) -> list[int]:
        """The speaker of each clip so far, numbered from 0 in the order of their first words."""
        self._settle()
        return self._numbers

    def _settle(self) -> None:
        numbers = [0] * len(self._waiting)
        for voice, clips in _clusters(self._waiting):
            number = self._recognise(voice)
            for clip in clips:
                numbers[clip] = number
        self._numbers += numbers
        self._waiting = []

    def _recognise(self, voice: Voice) -> int:
        likeness = delta_bic(voice, list(self._known.values())) if self._known else np.array([-1])
        if likeness.max() >= 0:
            number = list(self._known)[likeness.argmax()]
            voice += self._known.pop(number)
        else:
            number = self._count
            self._count += 1
        self._known[number] = voice
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        return number


def _clusters(clips: Sequence[Voice]) -> list[tuple[Voice, list[int]]]:
    """Join the most alike voices until every pair left differs. In order of first clip."""
    voices = list(clips)
    members = {index: [index] for index in range(len(voices))}
    likeness = np.full((len(voices), len(voices)), -np.inf)
    for index in range(len(voices) - 1):
        likeness[index, index + 1 :] = delta_bic(voices[index], voices[index + 1 :])
    while likeness.max(initial=-1) >= 0:
        kept, joined = divmod(int(likeness.argmax()), len(voices))  # kept < joined
        voices[kept] += voices[joined]
        members[kept] += members.pop(joined)
        likeness[joined] = likeness[:, joined] = -np.inf
        if rest := [index for index in members if index != kept]:
            pairs = np.minimum(rest, kept), np.maximum(rest, kept)
            likeness[pairs] = delta_bic(voices[kept], [voices[index] for index in rest])
    return [(voices[index], rows) for index, rows in members.items()]
