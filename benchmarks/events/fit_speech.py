"""Fits indexer/events/speech.json: `python -m benchmarks.events.fit_speech DATA`.

Only openly licensed recordings of the tuning half are read. Generated noise, tones and knocks stand
in for the sounds that they lack.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, fftconvolve, lfilter, resample_poly
from sklearn.mixture import GaussianMixture

from benchmarks.manifest import Entry
from benchmarks.recordings import Half, mixed, recordings, sound_by_speaker, whole_sound
from catalog.arrays import Floats
from indexer.events.clips import CLIP_FEATURES, RATE, clips_of
from indexer.events.listening import PARAMETERS

_OPEN_LICENCE = re.compile(r"CC-BY-\d|^public domain$|^repo MIT$")
_COMPONENTS = 4
_REGULARISATION = 0.05  # of each feature's variance; broad components suit unheard sounds
_SECONDS = np.arange(2 * RATE) / RATE


def fit(data: Path) -> dict[str, object]:
    random = np.random.default_rng(0)
    found = recordings(data, Half.TUNING)
    readers, meetings, others = (
        [entry for entry in entries if is_open(entry)]
        for entries in (found.readers, found.meetings, found.without_speech)
    )
    parts = [part for meeting in meetings for part in sound_by_speaker(meeting).items()]
    voices = [*map(whole_sound, readers), *(sound for name, sound in parts if name)]
    voices = [sound for sound in voices if len(sound) >= 2 * RATE]
    music = [whole_sound(entry) for entry in others]
    backgrounds = [*music, *(_noise(random) for _ in music)]

    def over_background(sound: Floats, lowest: float) -> Floats:
        background = backgrounds[random.integers(len(backgrounds))]
        shifted = np.roll(background, random.integers(len(background)))
        return mixed(sound, shifted, random.uniform(lowest, 25))

    speech = _features(
        variant
        for sound in voices
        for variant in (
            sound,
            over_background(sound, 8),
            over_background(_in_a_room(sound, random), 12),
            _broadcast(over_background(_in_a_room(sound, random), 12), random),
        )
    )
    other = _features(
        [
            *(resample_poly(sound, 6, speed) for sound in music for speed in (4, 6, 9)),
            *(sound for name, sound in parts if name is None),
            *(over_background(sound, 5) for sound in _generated(random)),
        ]
    )
    scale = np.vstack([speech, other]).std(axis=0)
    return {
        "fitted_on": {e["path"].name: e["licence"] for e in (*readers, *meetings, *others)},
        "features": CLIP_FEATURES,
        "mixtures": {"speech": _mixture(speech, scale), "other": _mixture(other, scale)},
    }


def is_open(entry: Entry) -> bool:
    return bool(_OPEN_LICENCE.search(entry["licence"]))


def _features(sounds: Iterable[Floats]) -> Floats:
    return np.array([clip.features for sound in sounds for clip in clips_of(sound)])


def _mixture(features: Floats, scale: Floats) -> dict[str, object]:
    model = GaussianMixture(_COMPONENTS, reg_covar=_REGULARISATION, n_init=3, random_state=0)
    model.fit(features / scale)
    return {
        "weights": model.weights_.round(4).tolist(),
        "means": (model.means_ * scale).round(4).tolist(),
        "whitening": (model.precisions_cholesky_ / scale[:, None]).round(4).tolist(),
    }


def _noise(random: Generator) -> Floats:
    """Two seconds, of a colour between white and brown."""
    spectrum = np.fft.rfft(random.normal(size=len(_SECONDS)))
    hertz = np.fft.rfftfreq(len(_SECONDS), 1 / RATE)
    return np.fft.irfft(spectrum / (hertz + random.uniform(20, 800)) ** random.uniform(0, 1.5))


def _in_a_room(sound: Floats, random: Generator) -> Floats:
    echoes = (
        0.03 * random.normal(size=len(_SECONDS)) * np.exp(-_SECONDS / random.uniform(0.02, 0.1))
    )
    return np.asarray(sound + fftconvolve(sound, echoes)[: len(sound)])


def _broadcast(sound: Floats, random: Generator) -> Floats:
    """At another pitch, in a narrower band, and with the loudness evened out."""
    shifted = resample_poly(sound, 10, int(random.integers(9, 13)))
    band = butter(4, (random.uniform(80, 300), random.uniform(3000, 6000)), "bandpass", fs=RATE)
    loudness = np.sqrt(uniform_filter1d(shifted**2, RATE // 10).clip(min=0)) + 0.1 * shifted.std()
    return np.asarray(lfilter(*band, shifted / np.sqrt(loudness)))


def _generated(random: Generator) -> Iterator[Floats]:
    """Steady and gusting noise, knocks, engines and the beeps of a monitor."""
    for _ in range(40):
        since_beat = _SECONDS % random.uniform(0.15, 1.2)
        pitch = random.uniform(40, 300) * (1 + random.uniform(-0.1, 0.1) * _SECONDS)
        yield _noise(random)
        yield _noise(random) * (1.2 + np.sin(random.uniform(1, 12) * _SECONDS))
        yield _noise(random) * np.exp(-since_beat / random.uniform(0.01, 0.2))
        yield mixed(np.cumsum(pitch / RATE) % 1, _noise(random), random.uniform(-5, 15))
        yield np.sin(2 * np.pi * random.uniform(300, 2000) * _SECONDS) * (since_beat < 0.14)


if __name__ == "__main__":
    PARAMETERS.write_text(json.dumps(fit(Path(sys.argv[1]))) + "\n")
