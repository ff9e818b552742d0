"""Looking into the rules' effect on single shots."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from acl.explain import Explanation, Match, doubts, explain, review_queue
from acl.policy import Policy
from acl.users import find_user
from catalog.arrays import Ints
from catalog.errors import InvalidInput
from catalog.ids import format_id, is_id, parse_id
from retrieval.scope import Scope
from service.caller import Caller


@dataclass(frozen=True, slots=True)
class ReviewPage:
    scope: Scope
    rows: Ints
    matches: list[list[Match]]  # for each row
    total: int
    next_token: str


def explain_shot(caller: Caller, user: str, shot_id: str) -> tuple[Scope, int, Explanation]:
    """With the shot's row in the caller's own scope."""
    scope, policy = _scope_and_policy(caller)
    with caller.library.engine.connect() as connection:
        principal = find_user(connection, user)
    row, contents, now = scope.shot(shot_id), scope.contents, datetime.now(UTC)
    hierarchy, shots, held = contents.hierarchy, contents.shots, contents.held_videos
    return scope, row, explain(policy, principal, hierarchy, shots, row, now, held_videos=held)


def review_page(caller: Caller, size: int, token: str) -> ReviewPage:
    """By video and time, so that pins made between two pages make the second skip nothing."""
    scope, policy = _scope_and_policy(caller)
    hierarchy, shots, now = scope.contents.hierarchy, scope.contents.shots, datetime.now(UTC)
    queue = review_queue(policy, hierarchy, shots, now)
    total = int(queue.sum())
    if token:
        video, start = _parse_token(token)
        queue &= (shots.video > video) | ((shots.video == video) & (shots.start > start))
    waiting = np.flatnonzero(queue)
    rows = waiting[np.argsort(shots.video[waiting], kind="stable")[:size]]
    next_token = ""
    if len(waiting) > size:
        next_token = f"{format_id(int(shots.video[rows[-1]]))}/{float(shots.start[rows[-1]])}"
    return ReviewPage(scope, rows, doubts(policy, hierarchy, shots, rows, now), total, next_token)


def _scope_and_policy(caller: Caller) -> tuple[Scope, Policy]:
    """Of one moment, so that the rules fit the hierarchy."""
    caller.require_admin()
    state = caller.library.live.at(caller.library.revision.read()).state
    return state.scope(caller.principal), state.policy


def _parse_token(token: str) -> tuple[int, float]:
    video, _, start = token.partition("/")
    with suppress(ValueError):
        if is_id(video):
            return parse_id("video", video), float(start)
    raise InvalidInput("the page token is not one that this call gave")
