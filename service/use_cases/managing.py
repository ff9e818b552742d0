"""What bounds a manager: the collections that they know of, and what administrators have closed."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Connection

from acl.authority import Authority, admins_denies
from acl.coverage import Placement
from acl.dry_run import Impact, dry_run
from acl.masks import through_transitions
from acl.policy import Policy, Principal, Rule
from acl.policy_store import load_policy
from acl.view import AccessState, Evaluator
from catalog.collection_tree import CollectionTree
from catalog.ids import format_id, missing
from catalog.spans import merged
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from retrieval.scope import Scope
from service.store import collections, pins
from service.store.hierarchy import load_hierarchy
from service.store.segments import load_shot_table
from service.store.videos import lock_video


def known_collections(
    connection: Connection, policy: Policy, scope: Scope | None
) -> CollectionTree:
    """All; or with a manager's scope theirs, but for any that only hidden videos name."""
    named = [*policy.named_collections, *collections.added_paths(connection)]
    former = collections.former_paths(connection)
    if scope is None:
        return CollectionTree([*named, *collections.filled_paths(connection)], former)
    covers = scope.view.authority.covers
    filled = sorted(video.metadata.collection for video in scope.managed_videos)
    former = {old: new for old, new in former.items() if covers(new)}
    return CollectionTree([*filter(covers, named), *filled], former)


def lock_managed(connection: Connection, authority: Authority, video_id: int) -> Video:
    """It may have been moved or held since the request found it."""
    video = lock_video(connection, video_id)
    if video.held and not (video.held_by_manager or authority.is_admin):
        raise missing("video", format_id(video_id))
    authority.require(video.metadata.collection)
    return video


def dry_run_over(
    scope: Scope,
    videos: Iterable[Video],
    before: AccessState,
    after: AccessState,
    users: Iterable[Principal],
    now: datetime,
    decisive: Collection[Rule] = (),
) -> list[Impact]:
    """Of some videos. A manager is told of no hidden shot, and of no user of others' rules."""
    shots = before.shots.subset(scope.whole_shots_of(videos))
    authority = scope.view.authority
    rules = (*before.policy.rules, *after.policy.rules)
    own = Policy(rules=tuple(filter(authority.may_change, rules))).named_users
    named = before.policy.named_users | after.policy.named_users
    told = (user for user in users if user.name in own or user.name not in named)
    impacts = dry_run(
        replace(before, shots=shots), replace(after, shots=shots), told, now, decisive
    )
    return [impact for impact in impacts if authority.is_admin or impact.video_count]


def closed_by_admins(
    connection: Connection, video: Video, level: Level = Level.EXPORT, *, with_blends: bool = False
) -> dict[Rule, list[Span]]:
    """For each of their denies that removes this level from anyone, the time that it covers."""
    policy, hierarchy = load_policy(connection).policy, load_hierarchy(connection).hierarchy
    standing = admins_denies(policy, video.id, video.metadata.collection, datetime.now(UTC))
    denies = [rule for rule in standing if rule.level <= level]
    shots = load_shot_table(connection, hierarchy, [video])
    own_pins = pins.by_video(pins.load_pins(connection, video.id))
    state = AccessState(policy, hierarchy, shots, (), own_pins, Placement.of([video]))
    evaluator = Evaluator(state, denies)
    cut, pieces = evaluator.pieces
    closed = {}
    for rule in denies:
        of_shots, of_pieces = (
            coverage.mask(coverage.covered(rule))
            for coverage in (evaluator.of_shots, evaluator.of_pieces)
        )
        of_shots[cut] = False
        spans = [*shots.spans()[of_shots].tolist(), *pieces.spans()[of_pieces].tolist()]
        if with_blends and spans:
            rows = np.append(np.flatnonzero(of_shots), cut[of_pieces])
            spans = np.transpose(
                through_transitions(shots, rows, *np.transpose(spans))[1:]
            ).tolist()
        closed[rule] = merged(map(Span._make, spans))
    return closed
