"""Looking into the rules' effect on single shots."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Engine

from acl.explain import Explanation, RuleMatch, doubts, explain, review_queue
from acl.policy import Policy
from acl.users import find_user
from catalog.arrays import Ints
from catalog.errors import InvalidInput
from catalog.ids import format_id, is_id, parse_id
from retrieval.scope import Scope


@dataclass(frozen=True, slots=True)
class ReviewPage:
    rows: Ints
    matches: list[list[RuleMatch]]  # for each row
    total: int
    next_token: str


def explain_shot(
    engine: Engine, scope: Scope, policy: Policy, user: str, shot_id: str
) -> tuple[int, list[Explanation]]:
    """With the shot's row in the scope, which is an admin's."""
    with engine.connect() as connection:
        principal = find_user(connection, user)
    row = scope.shot(shot_id)
    return row, explain(scope.contents.access(policy), principal, row, datetime.now(UTC))


def review_page(scope: Scope, policy: Policy, size: int, token: str) -> ReviewPage:
    """By video and time, so that pins made between two pages make the second skip nothing."""
    state, shots, now = scope.contents.access(policy), scope.contents.shots, datetime.now(UTC)
    queue = review_queue(state, now)
    total = int(queue.sum())
    if token:
        video, start = _parse_token(token)
        queue &= (shots.video > video) | ((shots.video == video) & (shots.start > start))
    waiting = np.flatnonzero(queue)
    rows = waiting[np.argsort(shots.video[waiting], kind="stable")[:size]]
    next_token = ""
    if len(waiting) > size:
        next_token = f"{format_id(int(shots.video[rows[-1]]))}/{float(shots.start[rows[-1]])}"
    return ReviewPage(rows, doubts(state, rows, now), total, next_token)


def _parse_token(token: str) -> tuple[int, float]:
    video, _, start = token.partition("/")
    with suppress(ValueError):
        if is_id(video):
            return parse_id("video", video), float(start)
    raise InvalidInput("the page token is not one that this call gave")
