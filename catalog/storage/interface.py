"""What Shotbase asks of a place that holds files. `disk` and `bucket` are the two kinds."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeVar

from catalog.storage import bucket, disk
from catalog.storage.locations import Location, ObjectPath

_Path = TypeVar("_Path", bound=Location)


class Storage(Protocol[_Path]):
    """A location itself has `open`. Any call may raise `StoreFailure`, which is no answer."""

    LONGEST_GAP: int  # bytes between two stretches that are quicker read than skipped
    POLL_SECONDS: float  # the least rest between two walks of a watched folder

    def canonical(self, path: _Path) -> _Path:
        """Absolute. A link keeps its own name, and the subtitles beside it."""

    def resolved(self, folder: _Path) -> _Path:
        """Absolute, and through any link."""

    def state(self, path: _Path) -> str:
        """Its size, a colon, and what changes whenever the content may have. Or an OSError."""

    def pinned(self, path: _Path, state: str) -> _Path:
        """The path, for reading that state of it."""

    def state_read(self, path: _Path) -> str:
        """That which `open` would read. For a pinned path, a bucket is not asked."""

    def is_folder(self, path: _Path) -> bool: ...

    def is_missing(self, path: _Path) -> bool:
        """Whether nothing is there, neither a file nor a folder."""

    def was_removed(self, path: _Path) -> bool:
        """Whether a file is missing from a place that is itself there."""

    def is_at_rest(self, path: _Path, seconds: float) -> bool:
        """Whether nobody is still writing it."""

    def walk(self, top: _Path) -> Iterator[_Path]:
        """The files at any depth, pinned, but for hidden ones."""

    def children(self, folder: _Path) -> list[_Path]:
        """Its files and folders, in order. A missing folder has none."""

    def names_beside(self, path: _Path) -> tuple[str, ...]:
        """Of the files in its folder, in order: at least those that begin as its own does."""

    def remove(self, folder: _Path) -> None:
        """With all in it, if it is there."""


_DISK: Storage[Any] = disk
_BUCKET: Storage[Any] = bucket


def storage_of(path: Location) -> Storage[Location]:
    return _BUCKET if isinstance(path, ObjectPath) else _DISK
