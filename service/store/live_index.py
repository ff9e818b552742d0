"""Keeping the index in step with PostgreSQL: shared segments, and the videos changed since."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, event

from catalog.hierarchy import Hierarchy
from catalog.shots import Pins
from catalog.videos import Video
from indexer.merge_policy import MOST_UNSAVED, Holding, assign, in_segments, next_merge, shots_in
from indexer.segment import Segment
from indexer.segment_folder import SegmentFolder
from retrieval.contents import Contents
from service.store.hierarchy import load_hierarchy
from service.store.merger import Merger
from service.store.pins import by_video, load_pins
from service.store.segments import load_segment
from service.store.videos import ServedVideos

_TOO_MANY_TO_SCAN = 40_000  # unsaved shots, as when the folder is lost: queries then wait

_log = logging.getLogger(__name__)


class Replacement:
    """The index of a change of every video, built before its commit so that no search waits."""

    def __init__(self, folder: SegmentFolder, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.draft = stack.enter_context(folder.draft())

    def add(
        self,
        connection: Connection,
        hierarchy: Hierarchy,
        videos: Iterable[Video],
        version: int | None = None,
    ) -> None:
        for group in in_segments(videos):
            scratch = self._folder.path
            self.draft.add(load_segment(connection, hierarchy, group, scratch, version=version))

    def follow(self, connection: Connection) -> None:
        """From this commit until it is published, nobody takes the index for lost.

        No sooner, while the transaction might still wait for one who waits for that.
        """
        event.listen(connection, "commit", lambda _: self._stack.enter_context(self._folder.steady))


class LiveIndex:
    def __init__(self, engine: Engine, folder: Path, on_rebuilt: Callable[[], None]) -> None:
        self._folder = SegmentFolder(folder)
        self._on_rebuilt = on_rebuilt
        self._small = Merger(engine, self._folder, self._after_small_merge, of_large=False)
        self._large = Merger(engine, self._folder, self._take_news, of_large=True)
        self._mergers = self._small, self._large
        self._videos = ServedVideos()
        self._saved: list[Segment] = []
        self._unsaved: list[Segment] = []
        self._pins: Pins = {}
        self._contents: Contents | None = None

    def contents(self, connection: Connection) -> Contents:
        """The library as the connection sees it. One thread at a time may ask."""
        hierarchy, videos = load_hierarchy(connection).hierarchy, self._videos.load(connection)
        saved, lacking = self._from_disk(connection, hierarchy, videos)
        unsaved = self._in_memory(connection, hierarchy, lacking)
        pins = self._load_pins(connection, videos)
        contents = Contents(hierarchy, videos, [*saved, *unsaved], pins, self._contents)
        self._contents, self._pins = contents, pins
        self._saved, self._unsaved = ([one.segment for one in some] for some in (saved, unsaved))
        for merger in self._mergers:
            if next_merge(saved, lacking, videos, of_large=merger.of_large):
                merger.wake()
        if self._folder.has_news():
            self._small.wake()
        return contents

    @contextmanager
    def replacement(self) -> Iterator[Replacement]:
        """It is published unless the block fails, and so must end just after the commit."""
        with ExitStack() as stack:
            yield (replacement := Replacement(self._folder, stack))
            try:
                replacement.draft.publish()
            except OSError as error:  # the change stands, and the next request indexes it again
                _log.error("the index could not be saved: %s", error)
        self.rebuild_soon()

    def rebuild_soon(self) -> None:
        """Behind the queries, and only if it pays or a deleted video must leave the disk."""
        for merger in self._mergers:
            merger.wake()

    def wait(self) -> None:
        while any(merger.wait() for merger in self._mergers):
            pass

    def _after_small_merge(self) -> None:
        self._take_news()
        self._large.wake()  # the result may be its concern

    def _take_news(self) -> None:
        if self._contents and set(self._folder.segments) != set(self._saved):
            self._on_rebuilt()

    def _from_disk(
        self, connection: Connection, hierarchy: Hierarchy, videos: Mapping[int, Video]
    ) -> tuple[list[Holding], dict[int, Video]]:
        """The mergers open new segments, unless a query cannot do without them."""
        folder = self._folder
        saved, lacking = assign(folder.segments, videos)
        if shots_in(lacking.values()) > MOST_UNSAVED:  # those whose files were lost serve on
            self._unsaved += [one for one in self._saved if one not in folder.segments]
        if not self._contents or self._unindexed(lacking) > MOST_UNSAVED:
            with folder.steady:  # a replacement is published by now
                pass
            folder.open()
            saved, lacking = assign(folder.segments, videos)
        if self._unindexed(lacking) > _TOO_MANY_TO_SCAN:
            with self._small.turn, self.replacement() as replacement:
                folder.open()  # another process may just have done it
                _, lacking = assign(folder.segments, videos)
                _log.info("indexing %d shots", shots_in(lacking.values()))
                replacement.add(connection, hierarchy, lacking.values())
            folder.open()
            saved, lacking = assign(folder.segments, videos)
        return saved, lacking

    def _unindexed(self, lacking: Mapping[int, Video]) -> int:
        return shots_in(assign(self._unsaved, lacking)[1].values())

    def _in_memory(
        self, connection: Connection, hierarchy: Hierarchy, videos: Mapping[int, Video]
    ) -> list[Holding]:
        """A new segment takes in those that are no larger, so that they stay few."""
        holdings, lacking = assign(self._unsaved, videos)
        holdings, new = [one for one in holdings if one.videos], list(lacking.values())
        while holdings and shots_in(holdings[-1].videos) <= min(shots_in(new), MOST_UNSAVED // 8):
            new += holdings.pop().videos
        if new:
            segment = load_segment(connection, hierarchy, new, self._folder.path, branched=False)
            holdings.append(Holding(segment, new))
        return holdings

    def _load_pins(self, connection: Connection, videos: Mapping[int, Video]) -> Pins:
        """A video gets a new stamp with each change of its pins, and of the hierarchy."""
        if self._contents is None:
            return by_video(load_pins(connection))
        known = self._contents.videos
        changed = {video.id for video in videos.values() if known.get(video.id) is not video}
        kept = {video: own for video, own in self._pins.items() if video not in changed}
        return kept | dict(by_video(load_pins(connection, among=changed)))
