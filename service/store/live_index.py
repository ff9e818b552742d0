"""The index of shots, and the library's contents that rest on it."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, event

from catalog.hierarchy import Hierarchy
from catalog.shots import Pins
from catalog.videos import Video
from indexer.merge_policy import SHOTS
from indexer.segment import Segment, build_segment, open_segment, write_segment
from indexer.segment_folder import SegmentFolder
from retrieval.contents import Contents
from service.store.hierarchy import load_hierarchy
from service.store.live_segments import LiveSegments
from service.store.pins import by_video, load_pins
from service.store.segments import load_material
from service.store.videos import ServedVideos

_log = logging.getLogger(__name__)


class Replacement:
    """The index of a change of every video, built before its commit so that no search waits."""

    def __init__(self, folder: SegmentFolder[Segment], stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.draft = stack.enter_context(folder.draft())

    def add(
        self,
        connection: Connection,
        hierarchy: Hierarchy,
        videos: Iterable[Video],
        version: int | None = None,
    ) -> None:
        for group in SHOTS.in_groups(videos):
            material = load_material(connection, hierarchy, group, self._folder.path, version)
            write_segment(material, hierarchy.parents, self.draft.add())

    def follow(self, connection: Connection) -> None:
        """From this commit until it is published, nobody takes the index for lost.

        No sooner, while the transaction might still wait for one who waits for that.
        """
        event.listen(connection, "commit", lambda _: self._stack.enter_context(self._folder.steady))


class _Shots:
    """The `Source` of this index."""

    def __init__(self, scratch: Path) -> None:
        self.policy, self._scratch, self._served = SHOTS, scratch, ServedVideos()

    def videos(self, connection: Connection) -> Mapping[int, Video]:
        return self._served.load(connection)

    def build(self, connection: Connection, videos: Collection[Video]) -> Segment:
        hierarchy = load_hierarchy(connection).hierarchy
        return build_segment(load_material(connection, hierarchy, videos, self._scratch), None)

    def write(self, connection: Connection, videos: Collection[Video], folder: Path) -> None:
        hierarchy = load_hierarchy(connection).hierarchy
        material = load_material(connection, hierarchy, videos, self._scratch)
        write_segment(material, hierarchy.parents, folder)

    def open(self, folder: Path) -> Segment:
        return open_segment(folder)


class LiveIndex(LiveSegments[Segment, Video]):
    def __init__(self, engine: Engine, folder: Path, on_rebuilt: Callable[[], None]) -> None:
        super().__init__(engine, folder, lambda: _Shots(folder), on_rebuilt)
        self._pins: Pins = {}
        self._contents: Contents | None = None

    def contents(self, connection: Connection) -> Contents:
        """The library as the connection sees it. One thread at a time may ask."""
        hierarchy = load_hierarchy(connection).hierarchy
        videos, holdings = self.holdings(connection)
        pins = self._load_pins(connection, videos)
        self._contents = Contents(hierarchy, videos, holdings, pins, self._contents)
        self._pins = pins
        return self._contents

    @contextmanager
    def replacement(self) -> Iterator[Replacement]:
        """It is published unless the block fails, and so must end just after the commit."""
        with ExitStack() as stack:
            yield (replacement := Replacement(self.folder, stack))
            try:
                replacement.draft.publish()
            except OSError as error:  # the change stands, and the next request indexes it again
                _log.error("the index could not be saved: %s", error)
        self.rebuild_soon()

    def _load_pins(self, connection: Connection, videos: Mapping[int, Video]) -> Pins:
        """A video gets a new stamp with each change of its pins, and of the hierarchy."""
        if self._contents is None:
            return by_video(load_pins(connection))
        known = self._contents.videos
        changed = {video.id for video in videos.values() if known.get(video.id) is not video}
        kept = {video: own for video, own in self._pins.items() if video not in changed}
        return kept | dict(by_video(load_pins(connection, among=changed)))
