"""Clients that write and read while servers die, and keep a ledger of what was acknowledged."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from threading import Event
from typing import Any, NamedTuple

import grpc
import numpy as np

from benchmarks.mining.montage import RATE
from benchmarks.workers.clips import read_clip, write_clip
from catalog.arrays import Picture
from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2, jobs_pb2

SHOTS = 2  # of a second each, in every clip
STUDENT, MANAGER = "student", "manager"
COLLECTION = "Course"  # the manager's
DENIED_TAG = "child"

_BACKLOG = 4  # jobs, so that every kill meets some
_SEARCHES_AN_EXPORT = 4
_ALIKE = 20  # in mean levels of 255: coding costs under half that, and other shots differ by twice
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
    masks: dict[str, Moment] = field(default_factory=dict)  # likewise; each covers all the picture
    lifted: set[str] = field(default_factory=set)
    pins: dict[int, Moment] = field(default_factory=dict)
    refilings: int = 0
    segments: set[str] = field(default_factory=set)  # of the index, that were on disk at a kill
    searches: int = 0  # that found something
    hits_checked: int = 0
    frames_checked: int = 0
    shots_copied: int = 0
    exposed: int = 0
    outages: int = 0
    unexpected: Counter[str] = field(default_factory=Counter)

    def forbidden(self) -> set[Moment]:
        held = (moment for video in list(self.replacements) for moment in _middles(video))
        return {*list(self.denies.values()), *list(self.pins.values()), *held}

    def unseen(self) -> set[Moment]:
        return self.forbidden() | set(self.masks.values())


class Workload:
    def __init__(self, folder: Path, seed: int) -> None:
        self.ledger = Ledger()
        self.watched = folder / "watched"
        self.watched.mkdir()
        self._folder = folder
        self._pictures: dict[Moment, Picture] = {}  # of the uploads, as they decode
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
        if _queued(admin) < _BACKLOG:
            self._random.choices((self._upload, self._copy_in, self._remine), (6, 1, 1))[0](admin)
        changes = (self._deny, self._mask, self._pin, self._lift, self._overwrite, self._refile)
        if self._random.random() < 0.3:
            self._random.choices(changes, (3, 1, 2, 2, 1, 1))[0](admin)

    def manage(self, manager: Client) -> None:
        if self._random.random() < 0.1:
            if not _queued(manager):
                self._upload(manager, COLLECTION)
            self._random.choice((self._deny, self._mask))(manager)

    def read(self, student: Client) -> None:
        """A hit exposes what was forbidden both before the search and after it."""
        before = self.ledger.forbidden()
        hits = student.search(event="other", k=1000)
        forbidden = before & self.ledger.forbidden()
        self.ledger.searches += bool(hits)
        self.ledger.hits_checked += len(hits)
        middles = (Moment(hit.video_id, int(hit.start) + 0.5) for hit in hits)
        self.ledger.exposed += sum(middle in forbidden for middle in middles)
        if hits and self.ledger.searches % _SEARCHES_AN_EXPORT == 0:
            uploads = {hit.video_id for hit in hits} & self.ledger.uploads
            guarded = uploads & {moment.video for moment in self.ledger.unseen()}
            if uploads:
                self.export(student, self._random.choice(sorted(guarded or uploads)))

    def export(self, student: Client, video: str) -> None:
        """A frame exposes a shot that was closed or masked both before the export and after it."""
        before, path = self.ledger.unseen(), self._folder / "export.mp4"
        # It may have been closed since it was found.
        with _despite(grpc.StatusCode.NOT_FOUND, grpc.StatusCode.PERMISSION_DENIED):
            student.export(video, path)
            unseen, frames = before & self.ledger.unseen(), np.array(read_clip(path), np.int16)
            self.ledger.frames_checked += len(frames)
            for moment in _middles(video):
                nearest = np.abs(frames - self._pictures[moment]).mean(axis=(1, 2, 3)).min()
                self.ledger.exposed += bool(moment in unseen and nearest < _ALIKE)
                self.ledger.shots_copied += bool(nearest == 0)

    def new_clip(self, path: Path) -> str:
        video, frames = write_clip(path, next(self._numbers), SHOTS), read_clip(path)
        self._pictures |= {moment: frames[int(moment.time * RATE)] for moment in _middles(video)}
        return video

    def _upload(self, client: Client, collection: str = "") -> None:
        video = self.new_clip(path := self._folder / f"clip{collection}.mp4")
        for _ in range(self._random.choice((1, 1, 2))):  # as a client does that missed the reply
            client.upload(path, collection=collection)
            self.ledger.uploads.add(video)

    def _copy_in(self, _admin: Client) -> None:
        number = next(self._numbers)
        path = self.watched / f"{number}.mp4"
        self.ledger.watched[path] = write_clip(path, number, SHOTS)

    def _overwrite(self, _admin: Client) -> None:
        denied = {moment.video for moment in list(self.ledger.denies.values())}
        for path in [path for path, video in self.ledger.watched.items() if video in denied][:1]:
            self.ledger.watched[path] = write_clip(path, next(self._numbers), SHOTS)
            self.ledger.replacements.add(self.ledger.watched[path])

    def _remine(self, admin: Client) -> None:
        if (moment := self._any_moment(admin)) and moment.video in self.ledger.uploads:
            admin.jobs.Remine(jobs_pb2.RemineRequest(videos=[moment.video]))

    def _refile(self, admin: Client) -> None:
        """Which builds the whole index again, as segments on disk."""
        file = admin.curation.GetHierarchy(curation_pb2.GetHierarchyRequest()).file
        with _despite(grpc.StatusCode.ABORTED):  # one that was cut off may not have ended yet
            admin.curation.ApplyHierarchy(curation_pb2.ApplyHierarchyRequest(file=file))
            self.ledger.refilings += 1

    def _deny(self, client: Client) -> None:
        self._add_rule(client, self.ledger.denies, "deny")

    def _mask(self, client: Client) -> None:
        self._add_rule(client, self.ledger.masks, "mask", region=(0, 0, 1, 1))

    def _add_rule(self, client: Client, noted: dict[str, Moment], effect: str, **more: Any) -> None:
        """It has a date of its own, so that it never gets the id of one that was lifted."""
        if moment := self._any_moment(client):
            start, end = moment.shot
            more[effect] = admin_pb2.Target(video=moment.video, start=start, end=end)
            rule = admin_pb2.Rule(roles=[STUDENT], **more)
            rule.valid_from.GetCurrentTime()
            [added] = client.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule)).added_rules
            noted[added.rule_id] = moment

    def _lift(self, admin: Client) -> None:
        ledger = self.ledger
        denies = list(ledger.denies.items())
        for rule_id in [rule for rule, at in denies if at.video in ledger.uploads][:1]:
            del ledger.denies[rule_id]
            admin.admin.RemoveRule(admin_pb2.RemoveRuleRequest(rule_id=rule_id))
            ledger.lifted.add(rule_id)

    def _pin(self, admin: Client) -> None:
        if moment := self._any_moment(admin):
            video, (start, end) = moment.video, moment.shot
            pin = curation_pb2.Pin(video=video, start=start, end=end, concept=DENIED_TAG)
            pin_id = admin.curation.AddPin(curation_pb2.AddPinRequest(pin=pin)).pin_id
            self.ledger.pins[pin_id] = moment

    def _any_moment(self, client: Client) -> Moment | None:
        """The middle of a shot, of a video that is mined and whose file is not about to change."""
        lasting = self.ledger.uploads | set(self.ledger.watched.values())
        videos = [video.video_id for video in client.videos() if video.video_id in lasting]
        if not videos:
            return None
        return self._random.choice(_middles(self._random.choice(videos)))


def _middles(video: str) -> list[Moment]:
    return [Moment(video, shot + 0.5) for shot in range(SHOTS)]


def _queued(client: Client) -> int:
    return client.jobs.ListJobs(jobs_pb2.ListJobsRequest(page_size=1)).counts["queued"]


@contextmanager
def _despite(*codes: grpc.StatusCode) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        if error.code() not in codes:
            raise
