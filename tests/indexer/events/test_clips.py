import subprocess
import sys

import numpy as np
from librosa.filters import mel

from indexer.events.clips import mel_filters

uncached = mel_filters.__wrapped__
EXPECTED = mel(sr=16_000, n_fft=768, n_mels=40, fmin=60, fmax=7000).T


def test_a_later_process_has_librosas_filters_without_importing_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOTBASE_MODELS", str(tmp_path))
    assert np.array_equal(uncached(16_000, 768, 40), EXPECTED)
    program = (
        "import sys, numpy; from indexer.events.clips import measure_clip\n"
        "measure_clip(numpy.random.default_rng(0).normal(size=16_000))\n"
        "sys.exit('librosa' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_models_folder_that_cannot_be_written_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SHOTBASE_MODELS", str(tmp_path / "file"))
    assert np.array_equal(uncached(16_000, 768, 40), EXPECTED)
