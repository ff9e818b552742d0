"""A change of collection is a change of access: the denies that it lifts, and its dry run."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from acl.authority import Authority, lifted_denies
from acl.dry_run import Impact
from acl.policy import Policy, Rule
from acl.policy_file import format_rule
from acl.users import list_users
from catalog.collection_tree import is_within
from catalog.errors import PermissionDenied, Refused
from catalog.videos import Video
from retrieval.scope import Scope
from service.use_cases.managing import dry_run_over


class Move(NamedTuple):
    video: Video
    collection: str


class MoveEffect(NamedTuple):
    lifted: Sequence[Rule]  # the denies that cease to reach what moves
    impacts: Sequence[Impact] = ()  # of a dry run


def lifted_by(policy: Policy, authority: Authority, moves: Sequence[Move]) -> list[Rule]:
    """Refuses a manager's move out of their collections, or out of a deny that is not theirs."""
    now, lifted = datetime.now(UTC), dict[Rule, None]()
    denies = Policy(rules=tuple(r for r in policy.standing_denies(now) if r.target.collection))
    for video, new in moves:
        if not authority.covers(new):
            raise PermissionDenied("a manager moves videos only among their own collections")
        for rule in lifted_denies(denies, video.metadata.collection, new, now, video.id):
            if not authority.may_change(rule):
                raise PermissionDenied(f'only an admin may move "{video.name}" there')
            lifted[rule] = None
    return list(lifted)


def check_lifting(lifted: Sequence[Rule], *, is_asked: bool) -> None:
    if lifted and not is_asked:
        more = f" and {len(lifted) - 1} more" if len(lifted) > 1 else ""
        raise Refused(
            f"this would lift rule {lifted[0].id}, {format_rule(lifted[0])}{more}. "
            "That has to be asked for. "
            "On the command line, see the effect with --dry-run, and add --lift-denies."
        )


def foresee(
    connection: Connection, scope: Scope, old: Policy, new: Policy, moves: Sequence[Move]
) -> list[Impact]:
    """Over the videos that move."""
    if not moves:
        return []
    before = scope.contents.access(old)
    moved = {**before.placement.collections, **{video.id: path for video, path in moves}}
    after = replace(before, policy=new, placement=replace(before.placement, collections=moved))
    paths = {path for video, new in moves for path in (video.metadata.collection, new)}
    decisive = [
        rule
        for rule in old.rules
        if (top := rule.target.collection) and any(is_within(path, top) for path in paths)
    ]
    videos, users = [move.video for move in moves], list_users(connection)
    return dry_run_over(scope, videos, before, after, users, datetime.now(UTC), decisive)
