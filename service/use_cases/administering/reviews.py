"""Looking into the rules' effect on single shots."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Engine

from acl.explain import Explanation, explain
from acl.policy import Policy
from acl.review import Doubt, ReviewQueue, review_queue
from acl.users import find_user
from catalog.arrays import Ints
from catalog.errors import NotFound, PermissionDenied, bad_page_token, unknown_name
from catalog.ids import format_id, is_id, parse_id
from retrieval.scope import Scope
from service.store.pins import StoredPin, by_video, load_pins


@dataclass(frozen=True, slots=True)
class ReviewPage:
    rows: Ints
    doubts: list[list[Doubt]]  # for each row
    total: int
    next_token: str


def explain_shot(
    engine: Engine, scope: Scope, policy: Policy, user: str, shot_id: str
) -> tuple[int, list[Explanation]]:
    """With the shot's row. A manager may ask of a shot of theirs that hides nothing from them."""
    row = scope.shot(shot_id)
    video = scope.contents.videos[int(scope.contents.shots.video[row])]
    scope.view.authority.require(video.metadata.collection)
    if not scope.whole_shots_of([video])[row]:
        raise PermissionDenied("this needs the right to find all of the shot")
    with engine.connect() as connection:
        try:
            principal = find_user(connection, user)
        except NotFound:
            if scope.view.is_admin:
                raise
            raise NotFound(unknown_name("user", user, ())) from None
    return row, explain(scope.contents.access(policy), principal, row, datetime.now(UTC))


def queue_and_pins(
    engine: Engine, scope: Scope, policy: Policy
) -> tuple[ReviewQueue, list[StoredPin]]:
    with engine.connect() as connection:
        pins = load_pins(connection)
    return review_queue(scope.contents.access(policy), by_video(pins), datetime.now(UTC)), pins


def review_page(engine: Engine, scope: Scope, policy: Policy, size: int, token: str) -> ReviewPage:
    """By video and time, so that pins made between two pages make the second skip nothing."""
    queue, _ = queue_and_pins(engine, scope, policy)
    shots, waiting = scope.contents.shots, np.unique(queue.rows)
    total = len(waiting)
    if token:
        video, start = _parse_token(token)
        videos, starts = shots.video[waiting], shots.start[waiting]
        waiting = waiting[(videos > video) | ((videos == video) & (starts > start))]
    rows = waiting[np.argsort(shots.video[waiting], kind="stable")[:size]]
    next_token = ""
    if len(waiting) > size:
        next_token = f"{format_id(int(shots.video[rows[-1]]))}/{float(shots.start[rows[-1]])}"
    doubts = [queue.doubts_within(*queue.rows.searchsorted([row, row + 1])) for row in rows]
    return ReviewPage(rows, doubts, total, next_token)


def _parse_token(token: str) -> tuple[int, float]:
    video, _, start = token.partition("/")
    with suppress(ValueError):
        if is_id(video):
            return parse_id("video", video), float(start)
    raise bad_page_token()
