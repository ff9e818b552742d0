"""The few most discriminating dimensions, in which the descent works (ClassMiner, Eq. 25)."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats
from catalog.vocabulary import Space
from indexer.tree.layout import (
    BYTE_ZERO,
    FINE,
    LINE,
    LONGEST_HEAD,
    PROBES,
    SHORTEST_HEAD,
    Subspace,
    aligned,
    round_up,
    to_lines,
)
from indexer.tree.spaces import biases, chunks, squared_lengths, to_points
from indexer.tree.tuning import HEAD_VARIANCE, PROJECTION_SAMPLE

_HEAD_SIZES = range(SHORTEST_HEAD, LONGEST_HEAD + 1, 32)


@dataclass(frozen=True, slots=True)
class Projection:
    """A library's points, each split into coordinates and the residual that the axes miss."""

    mean: Floats  # (d,)
    axes: Floats  # (d, axes)
    probes: Floats  # (d, probes)
    coordinates: Floats  # (n, axes)
    residuals: Floats  # (n,): squared lengths
    biases: Floats  # (n,)
    residual_overlap: float  # the variance of the cosine between two residuals

    @property
    def head(self) -> int:
        return 2 * (len(self.axes.T) - FINE)

    def subspace(self) -> Subspace:
        padding = round_up(len(self.mean), LINE) - len(self.mean)
        axes = np.pad(np.hstack([self.axes, self.probes]).T, ((0, 0), (0, padding)))
        steps = np.maximum(np.abs(axes).max(axis=1), 1e-6) / (BYTE_ZERO - 1)
        return Subspace(
            mean=aligned(np.pad(self.mean, (0, padding)), np.float32),
            axes=to_lines(np.rint(axes / steps[:, None]) + BYTE_ZERO),
            steps=aligned(steps, np.float32),
        )

    def spread(self, variances: Floats, scale: float) -> Floats:
        """(axes + 1,) weights for deviations with these summed squares, and the shots' residuals.

        Applied to a query's squared coordinates and residual, they give the variance of its product
        with one such deviation, in units of a length whose summed square is `scale`.
        """
        weights = np.append(variances, self.residuals.sum(dtype=np.float64) * self.residual_overlap)
        return aligned(weights / max(scale, 1e-30), np.float32)


def project(space: Space, vectors: Floats, random: np.random.Generator) -> Projection:
    count = len(vectors)
    sample = to_points(space, vectors[np.sort(random.permutation(count)[:PROJECTION_SAMPLE])])
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    axes, probes, residual_overlap = _principal_axes(sample - mean, random)
    coordinates = np.empty((count, axes.shape[1]), np.float32)
    residuals, bias = np.empty((2, count), np.float32)
    for rows in chunks(count):
        offsets = to_points(space, vectors[rows]) - mean
        coordinates[rows] = offsets @ axes
        missed = squared_lengths(offsets) - squared_lengths(coordinates[rows])
        residuals[rows] = np.maximum(missed, 0)
        bias[rows] = biases(space, offsets, mean)
    return Projection(mean, axes, probes, coordinates, residuals, bias, residual_overlap)


def _principal_axes(offsets: Floats, random: np.random.Generator) -> tuple[Floats, Floats, float]:
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    variances, axes = np.maximum(variances[::-1], 0).astype(np.float64), axes[:, ::-1]
    enough = (n for n in _HEAD_SIZES if variances[:n].sum() >= HEAD_VARIANCE * variances.sum())
    size = next(enough, _HEAD_SIZES[-1]) // 2 + FINE
    shares = variances[size:] / max(variances[size:].sum(), 1e-30)
    overlap = max(float(shares @ shares), 1e-30)
    signs = random.choice([-1, 1], (len(shares), PROBES))
    probes = axes[:, size:] @ (signs * np.sqrt(shares / overlap / PROBES)[:, None])
    return np.pad(axes[:, :size], ((0, 0), (0, max(size - len(axes), 0)))), probes, overlap
