import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.concepts.encoder import SIGLIP, Encoder
from indexer.models import made_once
from tests.support.hub import printed_by, serving_hub

COMMIT = "c" * 40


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


def test_impatient_caller_does_not_queue_behind_a_download(tmp_path):
    folder = SIGLIP.folder(tmp_path)
    folder.mkdir()
    with FileLock(folder / ".lock"), pytest.raises(Unavailable, match="still being downloaded"):
        Encoder(tmp_path).fetch("text", patience=0.1)


def downloading(hub, home, models, times=1):
    """What each try gives or raises."""
    script = f"""
from indexer.models import *
for _ in range({times}):
    try:
        print(PublishedModel("a/b", "{COMMIT}").download(Path("{models}"), "weights").read_text())
    except Unavailable as error:
        print(error)
"""
    return printed_by(script, hub, home, HF_HUB_ETAG_TIMEOUT="1")


def test_silent_hub_is_tried_once_and_every_caller_gets_the_cause(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        [message] = set(downloading(hub, tmp_path, tmp_path, times=3))
        hub.setblocking(False)
        hub.accept()[0].close()
        with pytest.raises(BlockingIOError):
            hub.accept()

    assert message.startswith("cannot download a/b from huggingface.co: timed out. Check the")


def test_download_needs_no_home_folder(tmp_path):
    (home := tmp_path / "home").touch()  # even root can neither read nor write below a file
    with serving_hub({f"/a/b/resolve/{COMMIT}/weights": b"whole"}) as hub:
        assert downloading(hub, home, tmp_path / "models") == ["whole"]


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
