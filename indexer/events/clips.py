"""What is measured on a 2-second clip of sound: 14 clip features, and 14 MFCCs a frame.

One short-time Fourier transform serves them all (ClassMiner, section 4.2). Every measure is a
ratio, or leaves out the energy coefficient, so none depends on the volume.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from catalog.arrays import Floats, Mask
from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.models import made_once

RATE = 16_000
CLIP_SECONDS = 2.0
FRAME = 480  # 30 ms
HOP = 160  # so frames overlap by 20 ms
FRAMES_PER_SECOND = RATE // HOP
MFCCS = 14

CLIP_FEATURES = (
    "non_silence_ratio",
    "volume_deviation",
    "volume_range",
    "volume_undulation",
    "syllable_modulation",
    "zero_crossing_deviation",
    "pitch_deviation",
    "smooth_pitch_ratio",
    "non_pitch_ratio",
    "centroid",
    "bandwidth",
    "low_band_ratio",
    "middle_band_deviation",
    "spectral_flux",
)

_FFT = 768  # room for the longest pitch lag after a frame, so autocorrelation does not wrap
_MELS = 40
_PITCH_LAGS = np.arange(RATE // 400, RATE // 75)
_PERIODIC = 0.28  # the autocorrelation of a voiced frame
_SILENCE = 0.08  # of the clip's loud frames' volume
_INAUDIBLE = 2**-15  # one step of 16-bit sound
_TINY = 1e-12
_WINDOW = np.hamming(FRAME).astype(np.float32)
_FREQUENCIES = np.fft.rfftfreq(_FFT, 1 / RATE).astype(np.float32)
_PITCH_BAND = slice(*np.searchsorted(_FREQUENCIES, (90, 1500)))  # above the hum of the mains
_LAG_COSINES = np.cos(
    2 * np.pi * np.outer(_FREQUENCIES[_PITCH_BAND], _PITCH_LAGS) / RATE, dtype="f4"
)

_LOWEST, _HIGHEST = 60, 7000  # Hz


@dataclass(frozen=True, slots=True)
class ClipMeasures:
    features: Floats  # (14,), named by CLIP_FEATURES
    mfccs: Floats  # (frames, 14), of the frames that are not silence


def clips_of(samples: Floats) -> list[ClipMeasures]:
    """Measure mono sound that fits in memory, in equal clips. Silent ones are left out."""
    pieces = np.array_split(samples, clip_count(len(samples) / RATE))
    return [measure_clip(piece) for piece in pieces if is_audible(piece)]


def clip_count(seconds: float) -> int:
    """Into how many equal clips a stretch divides."""
    return max(round(seconds / CLIP_SECONDS), 1)


def is_audible(samples: Floats) -> bool:
    """Whether there is half a second of sound to measure, however quiet."""
    return len(samples) >= RATE // 2 and bool(_INAUDIBLE < samples.std(dtype=np.float64) < 1e6)


def measure_clip(samples: Floats) -> ClipMeasures:
    """Measure mono sound at `RATE` that `is_audible`."""
    from scipy.fft import rfft

    centred = (samples - samples.mean()).astype(np.float32)
    centred /= centred.std()
    power = np.abs(rfft(sliding_window_view(centred, FRAME)[::HOP] * _WINDOW, _FFT)) ** 2
    volume = np.sqrt(power.sum(axis=1))
    volume /= max(np.percentile(volume, 95), 0.05 * volume.max()) + _TINY
    sounding = volume >= _SILENCE * volume.max().clip(max=1)
    pitch, periodic = _pitch(power)
    mel_power = power @ mel_filters(RATE, _FFT, _MELS)
    mfccs = np.log(mel_power + 1e-7 * mel_power.mean() + _TINY) @ _cosines()
    features = (
        *_volume_features(volume, sounding),
        _zero_crossing_deviation(centred),
        *_pitch_features(pitch, periodic & sounding),
        *_spectrum_features(power[sounding]),
        np.log(np.abs(mfccs[4:] - mfccs[:-4]).mean() + 0.01),
    )
    return ClipMeasures(np.array(features, dtype=np.float64), mfccs[sounding])


def _volume_features(volume: Floats, sounding: Mask) -> tuple[float, ...]:
    swing = np.abs(np.fft.rfft(volume - volume.mean())) ** 2
    hertz = np.fft.rfftfreq(len(volume), 1 / FRAMES_PER_SECOND)
    return (
        float(sounding.mean()),
        float(volume.std()),
        float(-np.log(np.percentile(volume, 10) + 0.01)),
        float(np.log(np.abs(np.diff(volume)).mean() + 1e-3)),
        float(swing[(hertz >= 2) & (hertz <= 8)].sum() / (swing.sum() + _TINY)),
    )


def _zero_crossing_deviation(samples: Floats) -> float:
    crossings = np.cumsum(np.diff(np.signbit(samples), prepend=False), dtype=np.int32)
    rates = np.diff(sliding_window_view(crossings, FRAME)[::HOP, :: FRAME - 1]) / (FRAME - 1)
    return float(np.log(rates.std() + 1e-3))


def _pitch_features(pitch: Floats, voiced: Mask) -> tuple[float, ...]:
    steps = np.abs(np.diff(pitch))[voiced[1:] & voiced[:-1]]
    glides = steps[steps < 0.1]  # a voice slides between pitches, and an instrument holds them
    return (
        float(np.log(np.sqrt((glides**2).sum() / max(len(glides), 1)) + 2e-3)),
        len(glides) / len(pitch),
        1 - float(voiced.mean()),
    )


def _spectrum_features(power: Floats) -> tuple[float, ...]:
    shares = power / (power.sum(axis=1, keepdims=True) + _TINY)
    centroid = shares @ _FREQUENCIES
    bandwidth = np.sqrt(np.maximum(shares @ _FREQUENCIES**2 - centroid**2, 0))
    low, middle = np.searchsorted(_FREQUENCIES, (630, 1720))
    return (
        float(np.log(centroid + 1).mean()),
        float(np.log(bandwidth + 1).mean()),
        float(shares[:, :low].sum(axis=1).mean()),
        float(shares[:, low:middle].sum(axis=1).std()),
    )


def _pitch(power: Floats) -> tuple[Floats, Mask]:
    """Each frame's pitch in octaves, and whether it has one, from its autocorrelation."""
    # The square root flattens the formants, which would otherwise pass for the pitch.
    band = np.sqrt(power[:, _PITCH_BAND])
    correlation = band @ _LAG_COSINES
    is_periodic = correlation.max(axis=1) > _PERIODIC * band.sum(axis=1)
    return np.log2(RATE / _PITCH_LAGS[correlation.argmax(axis=1)]), is_periodic


@cache
def _cosines() -> Floats:
    """(mels, 14): the DCT without its first row, which is the energy coefficient."""
    from scipy.fft import dct

    return dct(np.eye(_MELS, dtype=np.float32), norm="ortho")[:, 1 : MFCCS + 1]


@cache
def mel_filters(rate: int, fft: int, mels: int) -> Floats:
    """(frequencies, mels): librosa's, kept in the models folder since its import takes seconds."""

    def make() -> Floats:
        from indexer.compiling import use_cache_folder

        use_cache_folder()
        from librosa.filters import mel

        filters = mel(sr=rate, n_fft=fft, n_mels=mels, fmin=_LOWEST, fmax=_HIGHEST)
        return np.ascontiguousarray(filters.T)

    name = f"{rate}-{fft}-{mels}-{_LOWEST}-{_HIGHEST}.npy"
    path = Settings.from_environment().models / "mel-filters" / name
    try:
        return np.asarray(np.load(made_once(path, lambda file: np.save(file, make()))))
    except Unavailable:  # a read-only folder costs only time
        return make()
