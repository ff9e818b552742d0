"""What one user may do with each shot."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from acl.coverage import Coverage
from acl.policy import Effect, Policy, Principal
from catalog.arrays import Bytes, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable
from catalog.vocabulary import Level

GRANTS = (Level.FIND, Level.PREVIEW, Level.PLAY, Level.EXPORT)


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """A `Level` for each row of one `ShotTable`. Users share views, so its arrays are read-only."""

    levels: Bytes
    since: datetime | None = None  # it holds from here, for a clock may be set back
    expires: datetime | None = None
    is_admin: bool = False
    _masks: dict[Level, Mask] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.levels.setflags(write=False)

    def allows(self, level: Level) -> Mask:
        """The rows open at this level. A hidden row is in no answer, even that for `NONE`."""
        if level not in self._masks:
            mask = self.levels >= int(max(level, Level.FIND))
            mask.setflags(write=False)
            self._masks[level] = mask
        return self._masks[level]

    def holds_at(self, now: datetime) -> bool:
        return (self.since is None or self.since <= now) and (
            self.expires is None or now < self.expires
        )


def compile_view(
    policy: Policy,
    principal: Principal,
    hierarchy: Hierarchy,
    shots: ShotTable,
    now: datetime,
    *,
    held_videos: Collection[int],
) -> View:
    """Nothing is visible until a rule allows it, and any matching deny wins.

    `held_videos` wait for review, and only admins see them.
    """
    if principal.is_admin:
        return View(np.full(len(shots), Level.EXPORT, np.uint8), is_admin=True)
    return view_over(Coverage(hierarchy, shots), policy, principal, now, held_videos)


def view_over(
    coverage: Coverage,
    policy: Policy,
    principal: Principal,
    now: datetime,
    held_videos: Collection[int],
) -> View:
    """The view that the rules alone give, from a `Coverage` that several users may share."""
    audience = policy.audience(principal)
    rules = [rule for rule in policy.rules if rule.binds(audience)]
    covered = {(effect, level): coverage.no_rows() for effect in Effect for level in GRANTS}
    for rule in rules:
        if rule.in_force(now):
            covered[rule.effect, rule.level] |= coverage.covered(rule)

    levels = coverage.mask(coverage.no_rows()).astype(np.uint8)
    for level in GRANTS:
        granted = np.bitwise_or.reduce([covered[Effect.ALLOW, g] for g in GRANTS if g >= level])
        removed = np.bitwise_or.reduce([covered[Effect.DENY, g] for g in GRANTS if g <= level])
        levels += coverage.mask(granted & ~removed)  # each level's rows lie within the last's
    levels[coverage.of_videos(held_videos)] = Level.NONE

    moments = [m for rule in rules for m in (rule.valid_from, rule.valid_until) if m is not None]
    since = max((moment for moment in moments if moment <= now), default=None)
    return View(levels, since, min((moment for moment in moments if moment > now), default=None))
