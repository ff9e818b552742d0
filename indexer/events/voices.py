"""Whether two stretches of speech are one voice (ClassMiner, Eq. 17 to 19)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats

PENALTY = 1.3
DRIFT = 0.31
_VARIANCE_FLOOR = 1e-3  # keeps the covariance of a steady tone invertible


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
