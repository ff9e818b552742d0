"""Views that follow the library: each is compiled again only for the videos that a change reaches.

That gives the same view as compiling it whole, since no rule looks beyond one video.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeVar

import numpy as np

from acl.authority import rules_in_force
from acl.masks import MaskedTime, layers_of
from acl.policy import Policy, Principal, Rule
from acl.view import PieceLevels, View, compile_view
from catalog.arrays import Ints
from indexer.merge_policy import shots_in
from retrieval.library_table import LibraryTable

_VIEWED_ROWS_KEPT = 64_000_000  # a view takes a few bytes for each shot of the library
_MOST_CHANGED = 50_000  # shots, before new views start from a later table
_NO_TIME = MaskedTime(np.empty(0, np.intp), np.empty(0), np.empty(0))

_Times = TypeVar("_Times", PieceLevels, MaskedTime)


def views_kept(shots: int) -> int:
    return min(max(_VIEWED_ROWS_KEPT // (shots + 1), 16), 128)


class _Known(NamedTuple):
    version: int  # of the table
    rules: frozenset[Rule]  # that were in force
    view: View


class Views:
    """For the successive tables of one library. Threads may share it."""

    def __init__(self) -> None:
        self._known = OrderedDict[Principal, _Known]()
        self._base: LibraryTable | None = None  # which has the sets of rows that rules match
        self._keeping = threading.Lock()

    def view(self, table: LibraryTable, policy: Policy, audience: Principal, now: datetime) -> View:
        in_force = rules_in_force(policy, audience, now)
        rules, known = frozenset(in_force), self._known.get(audience)
        if known and (reached := _reached(known, table, rules)) is not None:
            view = known.view
        else:
            base, reached = self._base_for(table)
            view = compile_view(base.access(policy), audience, now, base.coverage)
        rows, part = table.part(policy, reached)
        view = _updated(view, len(table.shots), rows, compile_view(part, audience, now), in_force)
        with self._keeping:
            self._known[audience] = _Known(table.version, rules, view)
            self._known.move_to_end(audience)
            while len(self._known) > views_kept(len(table.shots)):
                self._known.popitem(last=False)
        return view

    def _base_for(self, table: LibraryTable) -> tuple[LibraryTable, set[int]]:
        """With the videos that have changed since."""
        base = self._base
        if base and (changed := _few(table, table.changed_since(base.version))) is not None:
            return base, changed
        if not base or base.version < table.version:
            self._base = table
        return table, set()


def _reached(known: _Known, table: LibraryTable, rules: frozenset[Rule]) -> set[int] | None:
    """The videos whose part of a view may differ now. None if that may be any."""
    changed = table.changed_since(known.version)
    targets = {rule.target.video for rule in rules ^ known.rules}
    if changed is None or None in targets:
        return None
    return _few(table, changed | (table.videos.keys() & targets))


def _few(table: LibraryTable, videos: set[int] | None) -> set[int] | None:
    is_few = videos is not None and shots_in(table.videos[v] for v in videos) <= _MOST_CHANGED
    return videos if is_few else None


def _updated(old: View, size: int, rows: Ints, part: View, rules: Sequence[Rule]) -> View:
    """`part` is of these rising rows, which include all that the old view lacks."""
    if not len(rows):
        return replace(part, levels=old.levels, pieces=old.pieces, masks=old.masks)
    levels, stays = np.zeros(size, np.uint8), np.ones(size, np.bool_)
    levels[: len(old.levels)] = old.levels
    levels[rows], stays[rows] = part.levels, False

    def spliced(before: _Times, new: _Times) -> _Times:
        is_kept, new = stays[before.rows], new._replace(rows=rows[new.rows])
        places = before.rows[is_kept].searchsorted(new.rows)
        pairs = zip(before, new, strict=True)
        return type(new)._make(np.insert(one[is_kept], places, other) for one, other in pairs)

    masks = {
        layer: time
        for layer in layers_of(rules)
        if len((time := spliced(*(v.masks.get(layer, _NO_TIME) for v in (old, part)))).rows)
    }
    return replace(part, levels=levels, pieces=spliced(old.pieces, part.pieces), masks=masks)
