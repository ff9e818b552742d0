"""The models folder: published weights are fetched and converted once, then read offline."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from catalog.errors import Unavailable

if TYPE_CHECKING:
    from onnxruntime import InferenceSession, SessionOptions

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}

# The libraries read these when they are imported, here or in a child process.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else ONNX Runtime reports to Microsoft
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # it writes each retry past our log


@dataclass(frozen=True, slots=True)
class PublishedModel:
    """A model on the Hugging Face Hub, pinned to one commit."""

    repository: str
    revision: str

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:12]}"

    def folder(self, models: Path) -> Path:
        """Where the files made from this model are kept."""
        return models / self.name.replace("/", "--")

    def download(self, filename: str) -> Path:
        """One published file, through the Hub client and its cache."""
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, filename, revision=self.revision))
        except Exception as error:  # the client passes on those of its several transports
            reason = error.__cause__ or error  # its own message is the same for every cause
            cause = str(reason).strip().partition("\n")[0] or type(reason).__name__
            raise Unavailable(
                f"cannot download {self.repository} from huggingface.co: {cause.rstrip('.')}. "
                "Check the network, or run `shotbase models fetch` on another machine, copy its "
                "folder here, and set SHOTBASE_MODELS to the copy."
            ) from error


def check_device(device: str) -> None:
    """Refuse a device for which the installed ONNX Runtime has no provider."""
    if device != "cpu":
        import onnxruntime

        _require_provider(device, onnxruntime.get_available_providers())


def open_session(graph: Path, options: "SessionOptions", device: str) -> "InferenceSession":
    """Left to itself, ONNX Runtime falls back to the CPU when a GPU's libraries fail to load."""
    import onnxruntime

    check_device(device)
    session = onnxruntime.InferenceSession(graph, options, providers=[_PROVIDERS[device]])
    _require_provider(device, session.get_providers())
    return session


def _require_provider(device: str, providers: list[str]) -> None:
    if _PROVIDERS[device] not in providers:
        raise Unavailable(
            f'SHOTBASE_DEVICE is "{device}", but ONNX Runtime cannot use {_PROVIDERS[device]}. '
            "Install onnxruntime-gpu in place of onnxruntime, with CUDA and cuDNN, or unset it."
        )


def made_once(path: Path, write: Callable[[Path], object]) -> Path:
    """Return `path`, first having `write` produce it if it does not exist.

    `write` makes a file or a folder at the place it is given. The result appears whole or not at
    all, and processes that arrive meanwhile wait for it. The lock is the folder's, so `write` must
    not ask for another path in the same folder.
    """
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"):
            if not path.exists():
                _write_whole(path, write)
    except OSError as error:
        raise Unavailable(
            f"cannot write {path}: {error.strerror or error}. "
            "Set SHOTBASE_MODELS to a writable folder with room."
        ) from error
    return path


def _write_whole(path: Path, write: Callable[[Path], object]) -> None:
    workplace = path.with_name(".partial")
    shutil.rmtree(workplace, ignore_errors=True)  # left by a process that was killed
    workplace.mkdir()
    try:
        write(workplace / path.name)
        for written in filter(Path.is_file, workplace.rglob("*")):
            with written.open("rb+") as file:
                os.fsync(file)
        (workplace / path.name).replace(path)
    finally:
        shutil.rmtree(workplace)
