"""A file that leaves while it is being made, for as long as the user's rights to it last."""

from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from catalog.errors import Conflict
from catalog.ids import format_id
from catalog.spans import merged
from catalog.videos import Video
from catalog.vocabulary import Level
from retrieval.scope import Scope
from service.store.drafts import draft_folder, remove_abandoned
from service.use_cases.exporting.footage import Chunk, read_draft
from service.use_cases.exporting.plans import Chunks, Plan

_CHUNK_BYTES = 1 << 18  # at most this, and what the network holds, leaves after a revocation


class WholeFirst:
    """A plan's chunks, of which none has data until the whole file is made and its `size` known."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks, self.size = chunks, 0

    def __call__(self, folder: Path) -> Generator[Chunk, None, None]:
        draft = folder / "whole"
        with draft.open("wb") as file, closing(self._chunks(folder)) as chunks:
            for data, progress in chunks:
                self.size += file.write(data)
                yield Chunk(b"", progress)
        yield from (Chunk(data, 1.0) for data, _ in read_draft(draft))


def download(
    plan: Plan, scope: Scope, current_scope: Callable[[], Scope], scratch: Path
) -> Generator[Chunk, None, None]:
    """Work is done only as chunks are taken, so closing this ends it. Some chunks have no data."""
    contents, checked = scope.contents, scope
    videos = [contents.videos[i] for i in np.unique(contents.shots.video[plan.rows]).tolist()]
    remove_abandoned(scratch)
    with draft_folder(scratch) as folder, closing(plan.chunks(Path(folder))) as chunks:
        for data, progress in chunks:
            for start in range(0, max(len(data), 1), _CHUNK_BYTES):
                if (now := current_scope()) is not checked:
                    for video in videos:
                        _check_nothing_is_lost(scope, now, video)
                    checked = now
                yield Chunk(data[start : start + _CHUNK_BYTES], progress)


def _check_nothing_is_lost(before: Scope, now: Scope, video: Video) -> None:
    """Over the whole video, since dissolves and words also depend on a shot's neighbours."""
    old = before.contents.rows_of(video)
    new = now.contents.rows_of(now.video(format_id(video.id)))
    same_shots = np.array_equal(before.contents.shots.id[old], now.contents.shots.id[new])
    if not same_shots or any(_loses_time(before, now, video, level) for level in Level if level):
        raise Conflict(f'what you may export of "{video.name}" changed meanwhile; try again')


def _loses_time(before: Scope, now: Scope, video: Video, level: Level) -> bool:
    was_open, is_open = (
        scope.view.allows(level)[scope.contents.rows_of(video)] for scope in (before, now)
    )
    if (was_open & ~is_open).any():
        return True
    if not was_open.any():
        return False
    had, has = before.spans(video, level), now.spans(video, level)
    return merged([*had, *has]) != merged(has)
