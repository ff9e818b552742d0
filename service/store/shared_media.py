"""What takes a whole reading of a video to make, kept in the bucket for every machine."""

from collections.abc import Iterable
from contextlib import suppress

from catalog.storage import bucket
from catalog.storage.locations import ObjectPath
from retrieval.media.cache import recipe_name
from service.store.files import is_content_hash, size_in
from service.store.staging import discard_abandoned, passing_draft


class SharedMedia:
    """Entries are named as in a `MediaCache`, and can all be made again."""

    def __init__(self, folder: ObjectPath) -> None:
        self._folder = folder

    def find(self, content: str, recipe: str) -> ObjectPath | None:
        """Pinned."""
        with suppress(FileNotFoundError):
            entry = self._entry(content, recipe)
            return bucket.pinned(entry, bucket.state(entry))
        return None

    def keep(self, content: str, recipe: str, chunks: Iterable[bytes], size: int) -> None:
        with passing_draft(self._folder) as draft:
            draft.fill(chunks, size)
            draft.publish(self._entry(content, recipe))

    def forget(self, content: str) -> None:
        bucket.remove(self._folder / content)

    def size(self) -> int:
        return sum(size for _, size in self._newest_first())

    def shrink_to(self, room: int) -> None:
        """The oldest go, since a bucket does not note when an object was last read."""
        for entry, size in self._newest_first():
            if (room := room - size) < 0:
                bucket.delete(entry)

    def contents(self) -> list[str]:
        return [folder.name for folder in bucket.children(self._folder)]

    def discard_abandoned(self) -> None:
        discard_abandoned(self._folder)

    def _newest_first(self) -> list[tuple[ObjectPath, int]]:
        found = bucket.objects(self._folder.bucket, bucket.prefix_of(self._folder))
        return [
            (entry, int(size_in(entry.state)))
            for entry, _ in sorted(found, key=lambda pair: -pair[1])
            if is_content_hash(entry.parent.name) and is_content_hash(entry.name)
        ]

    def _entry(self, content: str, recipe: str) -> ObjectPath:
        return self._folder / content / recipe_name(recipe)
