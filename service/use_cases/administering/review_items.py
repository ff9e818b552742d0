"""The review queue for a person: adjacent doubts as one item, with frames, and their judging."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from acl.coverage import Placement
from acl.policy import Policy
from acl.policy_store import load_policy
from acl.review import Doubt, ReviewQueue, review_queue
from acl.view import AccessState
from catalog.arrays import Floats, Ints
from catalog.errors import Conflict, bad_page_token
from catalog.ids import format_id
from catalog.shots import Pin
from catalog.spans import TOLERANCE, clipped
from catalog.videos import Video
from catalog.vocabulary import Event, Span
from indexer.concepts.scorer import Detections, Scorer
from indexer.mined import Keyframes
from retrieval.contents import Contents
from retrieval.scope import Scope
from service.store import pins
from service.store.refiling import ShotKeys, load_keyframes_of
from service.store.segments import load_shot_table
from service.store.transactions import changing_content
from service.store.videos import lock_video
from service.use_cases.actor import Actor
from service.use_cases.administering.reviews import queue_and_pins
from service.use_cases.models import Models

_MOST_FRAMES = 5  # of a question, each from a stretch of its own
_MOST_WEIGHED = 20  # stretches of a question whose keyframes are read
_ITEMS_AT_ONCE = 32  # share one query and one weighing, whose cost is mostly fixed


class DoubtedFrame(NamedTuple):
    shot: int  # its id
    time: float
    position: float  # how far into the shot, from 0 to 1
    region: Sequence[float] = ()  # left, top, right and bottom, unless it is the whole picture


class Question(NamedTuple):
    label: str
    rule_ids: list[str]
    frames: list[DoubtedFrame]  # the strongest evidence first


class ReviewItem(NamedTuple):
    video: Video
    span: Span
    shots: int
    uncertainty: float
    questions: list[Question]


@dataclass(frozen=True, slots=True)
class ItemPage:
    items: list[ReviewItem]
    total: int
    next_token: str


class _Bookmark(NamedTuple):
    """Where a listing stands: after the item with this place, video and start."""

    last_pinned: float  # when the listing began
    place: float = -np.inf
    video: int = 0
    start: float = 0

    def __str__(self) -> str:
        return "/".join(map(str, self))

    @classmethod
    def parse(cls, token: str) -> "_Bookmark":
        try:
            last_pinned, place, video, start = token.split("/")
            return cls(float(last_pinned), float(place), int(video), float(start))
        except ValueError:
            raise bad_page_token() from None


def item_page(
    engine: Engine, models: Models, scope: Scope, policy: Policy, size: int, token: str
) -> ItemPage:
    """The most uncertain first.

    A pin may split, join or re-score the items that it touches, and so move one to a page that
    has been read. Those go to the end of the listing instead, in the order of their pins.
    """
    contents, (queue, stored) = scope.contents, queue_and_pins(engine, scope, policy)
    last_pinned = max((pin.added.timestamp() for pin in stored), default=0)
    after = _Bookmark.parse(token) if token else _Bookmark(last_pinned)
    bounds, stretches = queue.item_bounds, queue.stretches
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    video, start, end = stretches.video[firsts], stretches.start[firsts], stretches.end[lasts]
    uncertainty = np.maximum.reduceat(_uncertainty(contents, queue), firsts)

    place = -uncertainty
    for new in stored:
        if (added := new.added.timestamp()) > after.last_pinned:
            own, span = np.flatnonzero(video == new.video_id), new.pin.span
            own = own[(start[own] < span.end + TOLERANCE) & (span.start < end[own] + TOLERANCE)]
            place[own] = np.maximum(place[own], added)

    is_later = (video > after.video) | ((video == after.video) & (start > after.start))
    waiting = np.flatnonzero((place > after.place) | ((place == after.place) & is_later))
    listed = waiting[np.lexsort((video[waiting], place[waiting]))[:size]].tolist()
    stretches_of = [bounds[item : item + 2].tolist() for item in listed]
    doubts = [queue.doubts_within(first, stop) for first, stop in stretches_of]
    scorer, questions = models.filer_of(contents).scorer, []
    with engine.connect() as connection:
        evidence = _Evidence(connection, scorer, contents, queue)
        for at in range(0, len(doubts), _ITEMS_AT_ONCE):
            questions += evidence.questions(doubts[at : at + _ITEMS_AT_ONCE])
    items = [
        ReviewItem(
            contents.videos[int(video[item])],
            Span(float(start[item]), float(end[item])),
            int(queue.rows[stop - 1] - queue.rows[first]) + 1,
            float(uncertainty[item]),
            own,
        )
        for item, (first, stop), own in zip(listed, stretches_of, questions, strict=True)
    ]
    if len(waiting) <= size:
        return ItemPage(items, len(firsts), "")
    last = (column[listed[-1]].item() for column in (place, video, start))
    return ItemPage(items, len(firsts), str(_Bookmark(after.last_pinned, *last)))


def judge(
    engine: Engine,
    models: Models,
    actor: Actor,
    video: Video,
    span: Span,
    labels: Sequence[str],
    present: bool,
) -> list[int]:
    """Pin each label, or else all, just where the span is in doubt of it. Returns the pins' ids.

    So "no blood" says nothing of a shot in the item that is tagged with blood, and doubted of more.
    """
    with changing_content(engine) as connection:
        video, filer = lock_video(connection, video.id), models.filer(connection)
        hierarchy = filer.stored.hierarchy
        known = pins.by_video(pins.load_pins(connection, video.id))
        shots = load_shot_table(connection, hierarchy, [video])
        policy = load_policy(connection).policy
        state = AccessState(policy, hierarchy, shots, pins=known, placement=Placement.of([video]))
        queue = review_queue(state, known, datetime.now(UTC))
        spans = queue.stretches.spans()
        judged = [
            (label, part)
            for label, own in _by_label(queue.doubts)
            if label in labels or not labels
            for part in clipped(map(Span._make, spans[own].tolist()), span)
        ]
        settled = sorted(set(labels) - {label for label, _ in judged})
        if settled or not judged:
            raise Conflict(
                f'"{video.name}" is not in doubt of {", ".join(settled) or "anything"} '
                f"from {span.start:g} to {span.end:g} s. It may have been judged already."
            )
        ids = []
        for label, part in judged:
            meant = label if isinstance(label, Event) else hierarchy.position(label)
            pin = Pin(part, meant, present)
            ids.append(pins.add_pin(connection, filer.stored, video.id, pin, actor.name))
        filer.refile(connection, video)
        detail = {"video": format_id(video.id), "name": video.name, "present": present}
        actor.record(connection, "review.judge", pins=ids, labels=judged, **detail)
    return ids


def _uncertainty(contents: Contents, queue: ReviewQueue) -> Floats:
    """Of each stretch: 1 where a doubted label scores a half, and 0 where it scores 0 or 1."""
    found = np.zeros(len(queue.rows))
    for label, _, own in queue.doubts:
        scores = _scores(contents, label, queue.rows[own])
        found[own] = np.maximum(found[own], 1 - np.abs(2 * scores - 1))
    return found


def _scores(contents: Contents, label: str, rows: Ints) -> Floats:
    if isinstance(label, Event):  # only its verdict is stored
        return np.zeros(len(rows))
    return contents.scores_of(rows, contents.hierarchy.position(label))


def _by_label(doubts: Sequence[Doubt]) -> list[tuple[str, Ints]]:
    """Whichever rules ask. An event stays apart from a concept of the same name."""
    found: dict[tuple[type, str], Ints] = {}
    for label, _, own in doubts:
        found[type(label), label] = np.union1d(found.get((type(label), label), own), own)
    return [(label, own) for (_, label), own in found.items()]


class _Weighed(NamedTuple):
    rows: Ints  # of each keyframe's shot
    keyframes: Keyframes
    evidence: Detections


@dataclass(frozen=True, slots=True)
class _Evidence:
    """Finds the frames that raised doubt, by weighing the stored keyframes again."""

    connection: Connection
    scorer: Scorer
    contents: Contents
    queue: ReviewQueue

    def questions(self, items: Sequence[Sequence[Doubt]]) -> list[list[Question]]:
        """For the doubts of each item."""
        asked = [
            [(label, self._likeliest(label, own)) for label, own in _by_label(i)] for i in items
        ]
        weighed = self._weigh(np.concatenate([own for item in asked for _, own in item]))
        return [
            [
                Question(
                    label,
                    [doubt.rule.id for doubt in doubts if doubt.label == label],
                    self._frames(label, own, weighed),
                )
                for label, own in item
            ]
            for doubts, item in zip(items, asked, strict=True)
        ]

    def _likeliest(self, label: str, stretches: Ints) -> Ints:
        table = self.queue.stretches
        scores = _scores(self.contents, label, self.queue.rows[stretches])
        ranks = np.lexsort((table.start[stretches] - table.end[stretches], -scores))
        return stretches[ranks[:_MOST_WEIGHED]]

    def _weigh(self, stretches: Ints) -> _Weighed:
        rows = np.unique(self.queue.rows[stretches])
        videos = [self.contents.videos[one] for one in self.contents.shots.video[rows].tolist()]
        runs = np.array([video.run_id for video in videos])
        positions = rows - [self.contents.rows_of(video).start for video in videos]
        keyframes = load_keyframes_of(self.connection, ShotKeys(runs, positions))
        return _Weighed(rows[keyframes.shots], keyframes, self.scorer.weigh(keyframes.embeddings))

    def _frames(self, label: str, stretches: Ints, weighed: _Weighed) -> list[DoubtedFrame]:
        """A stretch without a keyframe, or in doubt of an event, is shown by its middle."""
        table = self.queue.stretches
        found = {} if isinstance(label, Event) else self._strongest(label, stretches, weighed)
        for stretch in stretches.tolist():
            middle = (table.start[stretch] + table.end[stretch]) / 2
            found.setdefault(stretch, self._frame(stretch, middle))
        return list(found.values())[:_MOST_FRAMES]

    def _strongest(self, label: str, stretches: Ints, weighed: _Weighed) -> dict[int, DoubtedFrame]:
        """The keyframe of each stretch, the strongest first."""
        table, hierarchy = self.queue.stretches.subset(stretches), self.contents.hierarchy
        rows, keyframes, evidence = weighed
        own = np.flatnonzero(np.isin(rows, self.queue.rows[stretches]))
        odds = evidence.doubt_odds[hierarchy.subtree(hierarchy.position(label))][:, own].max(axis=0)
        found: dict[int, DoubtedFrame] = {}
        is_whole = keyframes.is_whole
        for keyframe in own[np.argsort(evidence.needed[own] - odds, kind="stable")].tolist():
            time = float(keyframes.times[keyframe])
            region = [] if is_whole[keyframe] else keyframes.regions[keyframe].tolist()
            for stretch in stretches[(table.start <= time) & (time < table.end)].tolist():
                found.setdefault(stretch, self._frame(stretch, time, region))
        return found

    def _frame(self, stretch: int, time: float, region: Sequence[float] = ()) -> DoubtedFrame:
        shots, row = self.contents.shots, self.queue.rows[stretch]
        position = (time - shots.start[row]) / (shots.end[row] - shots.start[row])
        return DoubtedFrame(int(shots.id[row]), time, float(position), region)
