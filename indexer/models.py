"""The models folder: published weights are fetched and converted once, then read offline."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from catalog.errors import Unavailable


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
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise Unavailable(
                f"cannot download {filename} of {self.repository}: {cause.rstrip('.')}. Check the "
                "network, or set SHOTBASE_MODELS to a models folder copied from another machine."
            ) from error


def made_once(path: Path, write: Callable[[Path], object]) -> Path:
    """Return `path`, first having `write` produce it if it does not exist.

    `write` makes a file or a folder at the place it is given. The result appears whole or not at
    all, and processes that arrive meanwhile wait for it.
    """
    if path.exists():
        return path
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock")):
            if not path.exists():
                write(partial)
                partial.replace(path)
    except OSError as error:
        raise Unavailable(
            f"cannot write {path}: {error.strerror}. Set SHOTBASE_MODELS to a writable folder."
        ) from error
    return path
