"""Clients that write and read while servers die, and keep a ledger of what was acknowledged."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from threading import Event
from typing import NamedTuple

import grpc

from benchmarks.workers.clips import write_clip
from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2, jobs_pb2

SHOTS = 2  # of a second each, in every clip
STUDENT = "student"
DENIED_TAG = "child"

_BACKLOG = 4  # jobs, so that every kill meets some
_OUTAGES = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class Moment(NamedTuple):
    video: str
    time: float

    @property
    def shot(self) -> tuple[float, float]:
        """All of it is closed, since what is left of a shot may still be a hit."""
        return self.time - 0.5, self.time + 0.5


@dataclass
class Ledger:
    """A write whose reply was lost is not in it, since it may have happened or not."""

    uploads: set[str] = field(default_factory=set)
    watched: dict[Path, str] = field(default_factory=dict)  # the video that each file now holds
    replacements: set[str] = field(default_factory=set)  # of denied videos, so they must be held
    denies: dict[str, Moment] = field(default_factory=dict)  # by rule id
    lifted: set[str] = field(default_factory=set)
    pins: dict[int, Moment] = field(default_factory=dict)
    searches: int = 0  # that found something
    hits_checked: int = 0
    exposed: int = 0
    outages: int = 0
    unexpected: Counter[str] = field(default_factory=Counter)

    def forbidden(self) -> set[Moment]:
        held = (Moment(v, shot + 0.5) for v in list(self.replacements) for shot in range(SHOTS))
        return {*list(self.denies.values()), *list(self.pins.values()), *held}


class Workload:
    def __init__(self, folder: Path, seed: int) -> None:
        self.ledger = Ledger()
        self.watched = folder / "watched"
        self.watched.mkdir()
        self._scratch = folder / "clip.mp4"
        self._random = Random(seed)
        self._numbers = count(seed << 20)

    def repeat(
        self, step: Callable[[Client], None], connect: Callable[[], Client], stop: Event
    ) -> None:
        while not stop.wait(0.1):
            try:
                with connect() as client:
                    step(client)
            except grpc.RpcError as error:
                if error.code() in _OUTAGES:
                    self.ledger.outages += 1
                else:
                    self.ledger.unexpected[f"{error.code().name}: {error.details()}"] += 1

    def write(self, admin: Client) -> None:
        counts = admin.jobs.ListJobs(jobs_pb2.ListJobsRequest(page_size=1)).counts
        if counts["queued"] < _BACKLOG:
            self._random.choices((self._upload, self._copy_in, self._remine), (6, 1, 1))[0](admin)
        changes = (self._deny, self._pin, self._lift, self._overwrite)
        if self._random.random() < 0.3:
            self._random.choices(changes, (3, 2, 2, 1))[0](admin)

    def read(self, student: Client) -> None:
        """A hit exposes what was forbidden both before the search and after it."""
        before = self.ledger.forbidden()
        hits = student.search(event="other", k=1000)
        forbidden = before & self.ledger.forbidden()
        self.ledger.searches += bool(hits)
        self.ledger.hits_checked += len(hits)
        middles = (Moment(hit.video_id, int(hit.start) + 0.5) for hit in hits)
        self.ledger.exposed += sum(middle in forbidden for middle in middles)

    def _upload(self, admin: Client) -> None:
        video = write_clip(self._scratch, next(self._numbers), SHOTS)
        for _ in range(self._random.choice((1, 1, 2))):  # as a client does that missed the reply
            admin.upload(self._scratch)
            self.ledger.uploads.add(video)

    def _copy_in(self, _admin: Client) -> None:
        number = next(self._numbers)
        path = self.watched / f"{number}.mp4"
        self.ledger.watched[path] = write_clip(path, number, SHOTS)

    def _overwrite(self, _admin: Client) -> None:
        denied = {moment.video for moment in self.ledger.denies.values()}
        for path in [path for path, video in self.ledger.watched.items() if video in denied][:1]:
            self.ledger.watched[path] = write_clip(path, next(self._numbers), SHOTS)
            self.ledger.replacements.add(self.ledger.watched[path])

    def _remine(self, admin: Client) -> None:
        if (moment := self._any_moment(admin)) and moment.video in self.ledger.uploads:
            admin.jobs.Remine(jobs_pb2.RemineRequest(videos=[moment.video]))

    def _deny(self, admin: Client) -> None:
        if moment := self._any_moment(admin):
            start, end = moment.shot
            target = admin_pb2.Target(video=moment.video, start=start, end=end)
            rule = admin_pb2.Rule(deny=target, roles=[STUDENT], name=f"r{next(self._numbers)}")
            admin.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule))
            self.ledger.denies[rule.name] = moment

    def _lift(self, admin: Client) -> None:
        ledger = self.ledger
        for rule_id in [r for r, at in ledger.denies.items() if at.video in ledger.uploads][:1]:
            del ledger.denies[rule_id]
            admin.admin.RemoveRule(admin_pb2.RemoveRuleRequest(rule_id=rule_id))
            ledger.lifted.add(rule_id)

    def _pin(self, admin: Client) -> None:
        if moment := self._any_moment(admin):
            video, (start, end) = moment.video, moment.shot
            pin = curation_pb2.Pin(video=video, start=start, end=end, concept=DENIED_TAG)
            pin_id = admin.curation.AddPin(curation_pb2.AddPinRequest(pin=pin)).pin_id
            self.ledger.pins[pin_id] = moment

    def _any_moment(self, admin: Client) -> Moment | None:
        """The middle of a shot, of a video that is mined and whose file is not about to change."""
        lasting = self.ledger.uploads | set(self.ledger.watched.values())
        videos = [video.video_id for video in admin.videos() if video.video_id in lasting]
        if not videos:
            return None
        return Moment(self._random.choice(videos), self._random.randrange(SHOTS) + 0.5)
