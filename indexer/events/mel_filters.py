"""librosa's mel filters, kept in the models folder because importing librosa takes seconds."""

from functools import cache

import numpy as np

from catalog.arrays import Floats
from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.models import made_once

_LOWEST, _HIGHEST = 60, 7000  # Hz


@cache
def mel_filters(rate: int, fft: int, mels: int) -> Floats:
    """(frequencies, mels)."""

    def make() -> Floats:
        from librosa.filters import mel

        filters = mel(sr=rate, n_fft=fft, n_mels=mels, fmin=_LOWEST, fmax=_HIGHEST)
        return np.ascontiguousarray(filters.T)

    name = f"{rate}-{fft}-{mels}-{_LOWEST}-{_HIGHEST}.npy"
    path = Settings.from_environment().models / "mel-filters" / name
    try:
        return np.asarray(np.load(made_once(path, lambda file: np.save(file, make()))))
    except Unavailable:  # a read-only folder costs only time
        return make()
