"""The models folder: published weights are fetched and converted once, then read offline."""

import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from catalog.errors import Unavailable

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_DOWNLOADS = "downloads"
_FAILURE_STANDS = 30.0  # seconds for which a failed download is not tried again

# The libraries read these when they are imported, here or in a child process.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else ONNX Runtime reports to Microsoft
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # it writes each retry past our log
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # that transport writes to the home folder

_failures: dict[Path, tuple[float, str]] = {}  # by folder of downloads: until when, and the message
_preparing: list[threading.Thread] = []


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

    def download(self, models: Path, filename: str) -> Path:
        """One published file. Nothing is written outside the models folder."""
        folder = self.folder(models / _DOWNLOADS)
        if found := self._at_hand(folder, filename):
            return found
        until, message = _failures.get(folder, (0.0, ""))
        if time.monotonic() < until:
            raise Unavailable(message)
        try:
            return self._fetch(folder, filename)
        except Exception as error:  # the client passes on those of its several transports
            reason = error.__cause__ or error  # its own message is the same for every cause
            cause = str(reason).strip().partition("\n")[0] or type(reason).__name__
            message = (
                f"cannot download {self.repository} from huggingface.co: {cause.rstrip('.')}. "
                "Check the network, or run `shotbase models fetch` on another machine, copy its "
                "folder here, and set SHOTBASE_MODELS to the copy."
            )
            _failures[folder] = time.monotonic() + _FAILURE_STANDS, message
            raise Unavailable(message) from error

    def _at_hand(self, folder: Path, filename: str) -> Path | None:
        """Downloaded before, by Shotbase or into the Hub client's own cache."""
        from huggingface_hub import try_to_load_from_cache

        if (folder / filename).is_file():
            return folder / filename
        with suppress(OSError):  # the home folder may be closed
            cached = try_to_load_from_cache(self.repository, filename, revision=self.revision)
            if isinstance(cached, str):
                return Path(cached)
        return None

    def _fetch(self, folder: Path, filename: str) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        token = os.environ.get("HF_TOKEN") or False  # else it is looked for in the home folder
        # One try. The download itself would go on for minutes with a hub that cannot be reached.
        get_hf_file_metadata(hf_hub_url(self.repository, filename, revision=self.revision), token)
        hf_hub_download(
            self.repository,
            filename,
            revision=self.revision,
            token=token,
            local_dir=folder,
            cache_dir=folder,
        )
        return folder / filename


def check_device(device: str) -> None:
    """Refuse a device for which the installed ONNX Runtime has no provider."""
    if device != "cpu":
        import onnxruntime

        _require_provider(device, onnxruntime.get_available_providers())


def open_session(
    graph: Path | bytes, threads: int | None, device: str = "cpu", *, plans_memory: bool = True
) -> "InferenceSession":
    """`threads` is the number that one run may use; None means all cores.

    Left to itself, ONNX Runtime falls back to the CPU when a GPU's libraries fail to load.
    """
    import onnxruntime

    check_device(device)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.enable_mem_pattern = plans_memory
    # Spinning threads would take the cores from the decoder, and from other models.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options, providers=[_PROVIDERS[device]])
    _require_provider(device, session.get_providers())
    return session


def _require_provider(device: str, providers: list[str]) -> None:
    if _PROVIDERS[device] not in providers:
        raise Unavailable(
            f'SHOTBASE_DEVICE is "{device}", but ONNX Runtime cannot use {_PROVIDERS[device]}. '
            "Install onnxruntime-gpu in place of onnxruntime, with CUDA and cuDNN, or unset it."
        )


def made_once(path: Path, write: Callable[[Path], object], patience: float = -1) -> Path:
    """Return `path`, first having `write` produce it if it does not exist.

    `write` makes a file or a folder at the place it is given. The result appears whole or not at
    all, and processes that arrive meanwhile wait for it: for `patience` seconds, or by default for
    as long as it takes. The lock is the folder's, so `write` must not ask for another path in the
    same folder.
    """
    if path.exists():
        return path
    _preparing.append(threading.current_thread())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock", timeout=patience):
            if not path.exists():
                _write_whole(path, write)
    except Timeout as error:
        raise Unavailable(
            f"the model {path.parent.name} is still being downloaded or prepared; try again later. "
            "If this lasts, run `shotbase models fetch` on the server to see why."
        ) from error
    except OSError as error:
        raise Unavailable(
            f"cannot write {path}: {error.strerror or error}. "
            "Set SHOTBASE_MODELS to a writable folder with room."
        ) from error
    finally:
        _preparing.remove(threading.current_thread())
    return path


def is_preparing() -> bool:
    """Whether a thread of this process is making a model's file, or waits for another that is."""
    return bool(_preparing)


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
