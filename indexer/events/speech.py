"""Speech or not: a Gaussian mixture for each, over the 14 clip features.

scikit-learn fits them (benchmarks/events/fit_speech.py). Scoring is a few lines of NumPy,
which spares mining the import.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from catalog.arrays import Floats

PARAMETERS = Path(__file__).with_name("speech.json")


def speech_odds(features: Floats) -> float:
    """The log odds that a clip with these (14,) features is speech."""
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
