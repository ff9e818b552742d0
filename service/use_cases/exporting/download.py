"""A finished file, which leaves piece by piece for as long as the user's rights to it last."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

import numpy as np

from catalog.errors import Conflict
from catalog.ids import format_id
from catalog.videos import Video
from retrieval.scope import Scope
from service.store.drafts import draft_folder, remove_abandoned
from service.use_cases.exporting.plans import Plan

_PIECE_BYTES = 1 << 18  # at most this, and what the network holds, leaves after a revocation


class Download:
    """The file is whole, or refused, before the first byte leaves. Close it."""

    def __init__(
        self, plan: Plan, scope: Scope, current_scope: Callable[[], Scope], scratch: Path
    ) -> None:
        self._planned, self._checked, self._current_scope = scope, scope, current_scope
        contents = scope.contents
        video_ids = np.unique(contents.shots.video[plan.rows]).tolist()
        self._videos = [contents.videos[video_id] for video_id in video_ids]
        remove_abandoned(scratch)
        with draft_folder(scratch) as folder:
            path = Path(folder, f"export{PurePath(plan.name).suffix}")
            plan.write(path)
            self._check_rights()
            self.size = path.stat().st_size
            self._file = path.open("rb")  # it stays readable once its folder is gone

    def __iter__(self) -> Iterator[bytes]:
        while piece := self._file.read(_PIECE_BYTES):
            self._check_rights()
            yield piece

    def close(self) -> None:
        self._file.close()

    def _check_rights(self) -> None:
        """Over whole videos, since dissolves and words also depend on a shot's neighbours."""
        now = self._current_scope()
        if now is not self._checked:
            for video in self._videos:
                _check_nothing_is_lost(self._planned, now, video)
            self._checked = now


def _check_nothing_is_lost(before: Scope, now: Scope, video: Video) -> None:
    old = before.contents.rows_of(video)
    new = now.contents.rows_of(now.video(format_id(video.id)))
    same_shots = np.array_equal(before.contents.shots.id[old], now.contents.shots.id[new])
    if not same_shots or (now.view.levels[new] < before.view.levels[old]).any():
        raise Conflict(f'what you may export of "{video.name}" changed meanwhile; try again')
