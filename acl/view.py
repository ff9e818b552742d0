"""What one user may do with each shot."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np

from acl.authority import FULL_AUTHORITY, Authority, authority_of, rules_in_force
from acl.coverage import Coverage, Placement
from acl.masks import Layer, MaskedTime, masked_rows, masked_time
from acl.pieces import cut_shots
from acl.policy import Effect, Policy, Principal, Rule
from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, bit_sets
from catalog.shots import Pins
from catalog.vocabulary import Level

GRANTS = (Level.FIND, Level.PREVIEW, Level.PLAY, Level.EXPORT)


@dataclass(frozen=True, slots=True)
class AccessState:
    """Everything that views are compiled from."""

    policy: Policy
    hierarchy: Hierarchy
    shots: ShotTable
    held_videos: Collection[int] = ()  # they wait for review, and no allow opens them
    pins: Pins = field(default_factory=dict)  # at least those that begin or end within a shot
    placement: Placement = field(default_factory=Placement)


class PieceLevels(NamedTuple):
    """The pieces of the shots that do not have one level throughout, in order."""

    rows: Ints = np.empty(0, np.intp)
    start: Floats = np.empty(0)
    end: Floats = np.empty(0)
    levels: Bytes = np.empty(0, np.uint8)

    def subset(self, chosen: Mask) -> "PieceLevels":
        return PieceLevels._make(column[chosen] for column in self)

    def within(self, rows: slice) -> "PieceLevels":
        """With their rows counted from the first of these."""
        inside = self.subset((rows.start <= self.rows) & (self.rows < rows.stop))
        return inside._replace(rows=inside.rows - rows.start)


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """For each row of one `ShotTable`, the highest `Level` of any part of the shot.

    Users share views, so its arrays are read-only.
    """

    levels: Bytes
    pieces: PieceLevels = field(default_factory=PieceLevels)
    since: datetime | None = None  # it holds from here, for a clock may be set back
    expires: datetime | None = None
    authority: Authority = field(default_factory=Authority)
    masks: Mapping[Layer, MaskedTime] = field(default_factory=dict)
    _allowed: dict[Level, Mask] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.levels.setflags(write=False)

    @property
    def is_admin(self) -> bool:
        return self.authority.is_admin

    def allows(self, level: Level) -> Mask:
        """The rows open at this level. A hidden row is in no answer, even that for `NONE`."""
        if level not in self._allowed:
            mask = self.levels >= int(max(level, Level.FIND))
            mask.setflags(write=False)
            self._allowed[level] = mask
        return self._allowed[level]

    def holds_at(self, now: datetime) -> bool:
        return (self.since is None or self.since <= now) and (
            self.expires is None or now < self.expires
        )


def compile_view(
    state: AccessState, principal: Principal, now: datetime, coverage: Coverage | None = None
) -> View:
    """Nothing is visible until a rule allows it, and any matching deny wins.

    `coverage` is of the state's shots, and spares work that other views have done.
    """
    if principal.is_admin:
        return View(np.full(len(state.shots), Level.EXPORT, np.uint8), authority=FULL_AUTHORITY)
    rules = state.policy.rules_for(principal)
    in_force = rules_in_force(state.policy, principal, now)
    evaluator = Evaluator(state, in_force, coverage)
    levels, of_pieces = evaluator.levels(in_force)
    rows, pieces = evaluator.pieces
    uneven = np.isin(rows, rows[of_pieces < levels[rows]])

    moments = [m for rule in rules for m in (rule.valid_from, rule.valid_until) if m is not None]
    return View(
        levels,
        PieceLevels(rows, pieces.start, pieces.end, of_pieces).subset(uneven),
        since=max((moment for moment in moments if moment <= now), default=None),
        expires=min((moment for moment in moments if moment > now), default=None),
        authority=authority_of(state.policy, principal, now),
        masks=evaluator.masks(in_force, (levels, of_pieces)),
    )


class Evaluator:
    """Applies any of the rules that it was made for, to the shots and to their pieces."""

    def __init__(
        self, state: AccessState, rules: Iterable[Rule], coverage: Coverage | None = None
    ) -> None:
        self._shots, self._held_videos = state.shots, state.held_videos
        self._managers_holds = state.placement.managers_holds
        self.of_shots = coverage or Coverage(state.hierarchy, state.shots, state.placement)
        self.pieces = cut_shots(
            state.hierarchy, state.shots, self.of_shots.rows_of, rules, state.pins
        )
        self.of_pieces = Coverage(state.hierarchy, self.pieces.table, state.placement)

    def levels(self, rules: Sequence[Rule]) -> tuple[Bytes, Bytes]:
        """Of each shot, the highest of any part; and of each piece."""
        rows, levels = self.pieces.rows, self._levels(self.of_shots, rules)
        of_pieces = self._levels(self.of_pieces, rules) if len(rows) else levels[:0]
        levels[rows] = Level.NONE
        np.maximum.at(levels, rows, of_pieces)
        return levels, of_pieces

    def masks(
        self, rules: Sequence[Rule], levels: tuple[Bytes, Bytes] | None = None
    ) -> dict[Layer, MaskedTime]:
        """Given `levels`, only on what they show.

        A hidden shot's mask would reach through a dissolve, and tell its neighbour's viewer of it.
        """
        masked = masked_rows((self.of_shots, self.of_pieces), rules)
        if levels:
            shots, pieces = (own > Level.NONE for own in levels)
            masked = {
                layer: [whole & shots, cut & pieces] for layer, (whole, cut) in masked.items()
            }
        return masked_time(self._shots, self.pieces, masked)

    def _levels(self, coverage: Coverage, rules: Sequence[Rule]) -> Bytes:
        covered = {(effect, level): coverage.no_rows() for effect in Effect for level in GRANTS}
        for rule in rules:
            if rule.effect is Effect.MASK:
                covered[Effect.DENY, Level.FIND] |= coverage.unexamined(rule)
            else:
                covered[rule.effect, rule.level] |= coverage.covered(rule)
        held, awaiting_managers = (
            bit_sets(coverage.of_videos(videos))
            for videos in (self._held_videos, self._managers_holds)
        )
        managed = covered[Effect.MANAGE, Level.EXPORT] & (~held | awaiting_managers)
        levels = coverage.mask(coverage.no_rows()).astype(np.uint8)
        for level in GRANTS:
            granted = np.bitwise_or.reduce([covered[Effect.ALLOW, g] for g in GRANTS if g >= level])
            removed = np.bitwise_or.reduce([covered[Effect.DENY, g] for g in GRANTS if g <= level])
            # Each level's rows lie within the last's.
            levels += coverage.mask((granted & ~held | managed) & ~removed)
        return levels
