"""Collections: paths such as `Medicine/Anatomy`, compared without case or accents."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from catalog.errors import InvalidInput, unknown_name
from catalog.folding import fold
from catalog.videos import one_line

PathKey: TypeAlias = tuple[str, ...]


def parts_of(path: str) -> list[str]:
    return [part.strip() for part in path.split("/") if fold(part).strip()]


@lru_cache(1 << 14)
def path_key(path: str) -> PathKey:
    """Equal for all spellings of one collection, and empty for none."""
    return tuple(fold(part).strip() for part in parts_of(path))


def keys_down_to(path: str) -> list[PathKey]:
    """Those of the collections that hold whatever lies at the path, the widest first."""
    key = path_key(path)
    return [key[: depth + 1] for depth in range(len(key))]


def is_within(path: str, top: str) -> bool:
    """At or below it."""
    key = path_key(top)
    return path_key(path)[: len(key)] == key


def rebased(path: str, old: str, new: str) -> str:
    """What a path becomes when the collection `old` is renamed."""
    if not is_within(path, old):
        return path
    return "/".join([new, *parts_of(path)[len(path_key(old)) :]])


def forwarded(path: str, former: Mapping[str, str]) -> str:
    """Where a path leads now. `former` gives the present path of each renamed collection."""
    above = (old for old in former if is_within(path, old))
    old = max(above, key=lambda old: len(path_key(old)), default=None)
    return path if old is None else rebased(path, old, former[old])


def collection_path(text: str) -> str:
    if not (parts := parts_of(one_line("collection", text))):
        raise InvalidInput("a collection needs a name, such as Medicine/Anatomy")
    return "/".join(parts)


class CollectionTree:
    """Some collections and all above them, each spelt as it is first given."""

    def __init__(self, paths: Iterable[str] = (), former: Mapping[str, str] | None = None) -> None:
        self.former = former or {}
        self._paths: dict[PathKey, str] = {}
        for path in dict.fromkeys(paths):
            above = ""
            for key, part in zip(keys_down_to(path), parts_of(path), strict=True):
                above = self._paths.setdefault(key, above + part) + "/"

    def __contains__(self, path: str) -> bool:
        return path_key(path) in self._paths

    @property
    def paths(self) -> list[str]:
        """In alphabetical order, each followed by those below it."""
        return [self._paths[key] for key in sorted(self._paths)]

    def find(self, text: str) -> str:
        """The path of the one that has this name, or had it."""
        path = forwarded(collection_path(text), self.former)
        if path not in self:
            hint = unknown_name("collection", path, self._paths.values())
            raise InvalidInput(f"{hint} On the command line, `shotbase collection add` makes one.")
        return self._paths[path_key(path)]
