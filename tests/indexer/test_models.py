import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.models import made_once


def test_many_callers_share_one_writing(tmp_path):
    writings = []

    def write(path):
        writings.append(path)
        path.write_text("whole")

    def read(_):
        return made_once(tmp_path / "new" / "model", write).read_text()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, range(8))) == {"whole"}
    assert len(writings) == 1


def test_interrupted_writing_is_never_taken_for_the_result(tmp_path):
    def interrupted(path):
        path.mkdir()
        (path / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        made_once(tmp_path / "model", interrupted)
    assert not list(made_once(tmp_path / "model", lambda path: path.mkdir()).iterdir())
    assert {path.name for path in tmp_path.iterdir()} <= {"model", ".lock"}


def test_unwritable_folder_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="SHOTBASE_MODELS"):
        made_once(tmp_path / "file" / "model", lambda path: path.touch())


def test_failed_download_names_the_model(tmp_path):
    script = "from indexer.models import *; PublishedModel('a/b', 'c' * 40).download('weights')"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True)
    assert b"Unavailable: cannot download a/b from huggingface.co" in run.stderr.splitlines()[-1]


def test_running_a_model_starts_no_telemetry(encoder, tmp_path):
    script = (
        "from catalog.settings import Settings; from indexer.concepts.encoder import Encoder;"
        "Encoder(Settings.from_environment().models, threads=1).embed_text('a')"
    )
    inherited = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    new_home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    models = {"SHOTBASE_MODELS": str(Settings.from_environment().models)}
    encoder.embed_text("a")

    subprocess.run([sys.executable, "-c", script], env=inherited | new_home | models, check=True)

    assert not list(tmp_path.iterdir())  # where ONNX Runtime would queue its reports
