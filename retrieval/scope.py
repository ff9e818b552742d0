"""The library as one `View` shows it. Every read starts here."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from unicodedata import normalize
from weakref import ref

import numpy as np

from acl.masks import MaskedTime, TimeLookup, masks_on
from acl.view import View
from catalog.arrays import Mask
from catalog.errors import InvalidInput, PermissionDenied
from catalog.ids import format_id, is_id, missing, parse_id
from catalog.masks import Box, Covers, MaskKind
from catalog.spans import clipped
from catalog.videos import Video
from catalog.vocabulary import Level, Space, Span
from retrieval.contents import Contents
from retrieval.media.reel import Reel
from retrieval.permitted_time import PermittedTime, permitted_time
from retrieval.selection import Filter, Selection, of_videos

_LONGEST_NAME = 1024  # characters; file systems allow 255
_SELECTED_ROWS_KEPT = 128_000_000  # a selection takes a few bytes per shot of the library


class SelectionRoom:
    """Bounds the selections that some scopes keep between them. The oldest goes first."""

    def __init__(self, shots: int) -> None:
        self._size = min(max(_SELECTED_ROWS_KEPT // (shots + 1), 32), 4096)
        self._kept = deque[tuple[ref[Scope], Filter]]()

    def take(self, scope: "Scope", wanted: Filter) -> None:
        self._kept.append((ref(scope), wanted))
        if len(self._kept) > self._size:
            owner, oldest = self._kept.popleft()
            if keeper := owner():
                keeper.forget(oldest)


class Scope:
    def __init__(self, contents: Contents, view: View, room: SelectionRoom | None = None) -> None:
        self.contents = contents
        self.view = view
        self._selections: dict[Filter, Selection] = {}
        self._room = room or SelectionRoom(len(contents.shots))
        self._times: dict[Level, PermittedTime] = {}

    def select(self, wanted: Filter) -> Selection:
        if (selection := self._selections.get(wanted)) is None:
            selection = self._selections[wanted] = Selection(self.contents, self.view, wanted)
            self._room.take(self, wanted)
        return selection

    def selected(self, wanted: Filter, space: Space) -> Selection | None:
        """The same, if it is ready for a search of this space."""
        selection = self._selections.get(wanted)
        return selection if selection and selection.has_trees(space) else None

    def forget(self, wanted: Filter) -> None:
        self._selections.pop(wanted, None)

    def shot(self, shot_id: str, level: Level = Level.FIND) -> int:
        """A shot's row, if it is open at this level."""
        row = self.contents.row_of(parse_id("shot", shot_id))
        if row is None or not self.view.allows(Level.FIND)[row]:
            raise missing("shot", shot_id)
        if not self.view.allows(level)[row]:
            raise PermissionDenied(f"your roles do not let you {level.label} this shot")
        return row

    def video(self, name_or_id: str) -> Video:
        """A video of which some shot may be found. Hidden ones cannot make a name ambiguous."""
        by_id = is_id(name_or_id) and self.contents.videos.get(parse_id("video", name_or_id))
        if by_id and self.shot_count(by_id):
            return by_id
        if len(name_or_id) > _LONGEST_NAME:  # composing accents takes quadratic time
            raise missing("video", name_or_id)
        name = normalize("NFC", name_or_id)
        namesakes = takewhile(lambda video: video.name == name, self._in_order_from((name, "")))
        match list(filter(self.shot_count, namesakes)):
            case []:
                raise missing("video", name_or_id)
            case [video]:
                return video
            case several:
                ids = ", ".join(format_id(video.id) for video in several[:10])
                raise InvalidInput(f'several videos are named "{name_or_id}". Use an id: {ids}')

    def _in_order_from(self, start: tuple[str, str]) -> Iterator[Video]:
        """By name and id, hidden ones too."""
        ordered = self.contents.videos_in_order
        first = bisect_left(ordered, start, key=lambda video: (video.name, format_id(video.id)))
        return (ordered[index] for index in range(first, len(ordered)))

    @cached_property
    def all_videos(self) -> Sequence[Video]:
        """Kept, since every page of a listing counts them."""
        firsts = self.contents.first_rows
        is_shown = np.logical_or.reduceat(self.view.allows(Level.FIND), firsts)
        shown = set(self.contents.shots.video[firsts[is_shown]].tolist())
        return [video for video in self.contents.videos_in_order if video.id in shown]

    def manages(self, video: Video) -> bool:
        return self.view.authority.covers(video.metadata.collection)

    def managed_video(self, name_or_id: str) -> Video:
        video = self.video(name_or_id)
        self.view.authority.require(video.metadata.collection)
        return video

    @cached_property
    def managed_videos(self) -> Sequence[Video]:
        """Those in the user's collections, but for any that a deny or a hold hides from them."""
        return list(filter(self.manages, self.all_videos))

    def shows_whole(self, video: Video, level: Level = Level.FIND) -> bool:
        rows, view = self.contents.rows_of(video), self.view
        return not masks_on(view.masks, rows) and bool(
            view.allows(level)[rows].all() and (view.pieces.within(rows).levels >= level).all()
        )

    def whole_managed_video(self, name_or_id: str, level: Level = Level.FIND) -> Video:
        """For a change that would tell of its hidden parts, or destroy them."""
        video = self.managed_video(name_or_id)
        if not self.shows_whole(video, level):
            raise PermissionDenied(
                f"this needs the right to {level.label} all of the video unmasked"
            )
        return video

    def whole_shots_of(self, videos: Iterable[Video]) -> Mask:
        """Those of some videos that hide nothing, since a shot's labels tell of all of it."""
        view = self.view
        rows = view.allows(Level.FIND) & of_videos(self.contents, (video.id for video in videos))
        rows[view.pieces.rows[view.pieces.levels == Level.NONE]] = False
        for masked in view.masks.values():
            rows[masked.rows] = False
        return rows

    def shot_count(self, video: Video) -> int:
        return int(np.count_nonzero(self.view.allows(Level.FIND)[self.contents.rows_of(video)]))

    def permitted(self, video: Video, level: Level) -> Mask:
        """Over the video's shots. At least one is open, or the caller is refused."""
        permitted = self.view.allows(level)[self.contents.rows_of(video)]
        if not permitted.any():
            raise PermissionDenied(f"your roles do not let you {level.label} this video")
        return permitted

    def spans(self, video: Video, level: Level) -> list[Span]:
        """The time whose frames and sound are open at this level."""
        self.permitted(video, level)
        rows, view = self.contents.rows_of(video), self.view
        shots = self.contents.whole_shots.subset(rows)
        return permitted_time(shots, view.levels[rows], view.pieces.within(rows), level).spans()

    def covers(self, video: Video) -> Covers:
        """What must be covered in those frames, and silenced in that sound."""
        return self.contents.covers(self.view, video)

    def reel(self, video: Video, level: Level, wanted: Iterable[Span], after: float = 0.0) -> Reel:
        """What is both open and wanted, with its masks."""
        return Reel(self.spans(video, level), wanted, after, self.covers(video))

    def time(self, level: Level) -> PermittedTime:
        """The same of all videos at once."""
        if level not in self._times:
            shots, view = self.contents.whole_shots, self.view
            self._times[level] = permitted_time(shots, view.levels, view.pieces, level)
        return self._times[level]

    @cached_property
    def muted_time(self) -> TimeLookup:
        times = self._masked_times(lambda what: what is MaskKind.SOUND)
        return TimeLookup(self.contents.first_rows, times)

    @cached_property
    def illegible_time(self) -> TimeLookup:
        """In which a mask covers text, or may. A slide's words do not say where they stand."""
        times = self._masked_times(lambda what: what is MaskKind.TEXT or isinstance(what, Box))
        return TimeLookup(self.contents.first_rows, [*times, *self._under_drawn_faces()])

    def _under_drawn_faces(self) -> Iterator[MaskedTime]:
        """Such a box may have been drawn over anything, as over a name."""
        for time in self._masked_times(lambda what: what is MaskKind.FACES):
            for video in self.contents.videos.values():
                for drawn in video.drawn_faces:
                    rows = self.contents.rows_of(video)
                    start, end = np.reshape(clipped(time.spans(rows), drawn), (-1, 2)).T
                    yield MaskedTime(np.full(len(start), rows.start), start, end)

    def _masked_times(self, is_wanted: Callable[[MaskKind | Box], bool]) -> list[MaskedTime]:
        return [time for layer, time in self.view.masks.items() if is_wanted(layer.what)]
