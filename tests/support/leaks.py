"""Leak checks: what one user is told by one call or route, set beside the reference evaluator.

Every call that a user may make, and every route, needs one in tests/service/leaks/checks/:

    @checks("Library.GetShot")
    def a_shot_needs_find(probe):
        shot = probe.any_shot()
        reply = probe.ask_about(
            shot, Level.FIND, lambda shot_id: probe.call("Library.GetShot", shot_id=shot_id)
        )
        assert reply is None or reply.shot.level == probe.level(shot).name.lower()

A check runs for many random hierarchies, policies and users. It also runs on twin libraries that
differ only in what is hidden, where all replies must be equal: so take chance from `probe.random`.
"""

import re
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest

from catalog.vocabulary import Event, Level
from tests.support.access_cases import COLLECTIONS
from tests.support.masks import boxes_shown, planted_boxes
from tests.support.numbered_video import number_of
from tests.support.planted_videos import PlantedVideo, Remainder
from tests.support.reference_acl import manages, video_masks
from tests.support.wire import Refusal, outcome

UNKNOWN_ID = "0123456789abcdef"
CHECKS = []
FURNISHINGS = []


@dataclass(frozen=True)
class Check:
    subjects: tuple
    run: Callable
    costly: bool
    public: bool
    varies: bool


def checks(*subjects, costly=False, public=False, varies=False):
    """Register a check of calls, such as "Library.Search", or of Flask endpoints.

    One that is `costly` runs for few cases. `public` subjects need no token. If the replies hold
    chance or the time of day, it `varies`, and twins are not compared.
    """

    def register(run):
        CHECKS.append(Check(subjects, run, costly, public, varies))
        return run

    return register


def furnishes(furnish):
    """Register `furnish(library, video)`, which adds more to each `PlantedVideo` once it is stored.

    What it adds for a shot may depend on that shot alone, as on its `look`.
    """
    FURNISHINGS.append(furnish)
    return furnish


class Probe:
    """One user at one server. Any reply that names a hidden id or a server's folder fails."""

    def __init__(self, world, user, levels, masks, headers, random, *, over_http):
        self.world = world
        self.hierarchy, self.videos, self.all_shots = world.hierarchy, world.videos, world.shots
        self.user = user
        self.headers = headers
        self.random = random
        self.transcript = []
        self.frame_levels = levels  # by shot id, and then by frame
        self.frame_masks = masks  # likewise
        self._masks = {video.id: video_masks(video.shots, masks) for video in self.videos}
        self._boxes = {  # by the number that a frame shows
            video.first_number + n: planted_boxes(own, n, video.shots[0].examined)
            for video in self.videos
            for n, own in self._masks[video.id].items()
        }
        self._over_http = over_http
        self._hidden = {t.id for t in (*self.videos, *self.all_shots) if not self.level(t)}

    def level(self, thing):
        """By the reference evaluator. That of a video is the highest of its shots'."""
        shots = thing.shots if isinstance(thing, PlantedVideo) else [thing]
        return max(max(self.frame_levels[shot.id].values()) for shot in shots)

    def manages(self, collection):
        return manages(self.world.policy, self.user, collection, datetime.now(UTC))

    @property
    def manages_any(self):
        return any(map(self.manages, COLLECTIONS))

    def shots(self, level=Level.FIND, video=None):
        """Those open at this level, in all videos or in one, as the user is told of them."""
        videos = [video] if video else self.videos
        return [self._as_seen(v, s) for v in videos for s in v.shots if self.level(s) >= level]

    def _as_seen(self, video, shot):
        found = [frame for frame, level in self.frame_levels[shot.id].items() if level]
        boxed = [frame for frame in shot.frames if self._boxes[video.first_number + frame]]
        if self.is_muted(shot) and shot.event in (Event.PRESENTATION, Event.DIALOG):
            shot = replace(shot, event=Event.OTHER)
        is_whole = len(found) == len(shot.frames) and not boxed
        return shot if is_whole else Remainder.of(shot, found, boxed)

    def is_muted(self, shot):
        return any("sound" in own for own in self.frame_masks[shot.id].values())

    def masks(self, video, frames):
        """The kinds and regions that are covered in any of these frames."""
        return {what for frame in frames for what in self._masks[video.id][frame]}

    def numbers(self, pictures):
        """Those that served frames show. Each frame must have the user's boxes, and no others."""
        numbers = [number_of(picture[len(picture) * 3 // 4 :]) for picture in pictures]
        for number, picture in zip(numbers, pictures, strict=True):
            assert boxes_shown(picture) == self._boxes[number], number
            self.world.boxes_seen |= self._boxes[number]
        return numbers

    def any_shot(self):
        return self.random.choice(self.all_shots)

    def any_video(self):
        return self.random.choice(self.videos)

    def call(self, name, /, **fields):
        """The reply, or a list of those of a stream. Raises `Refusal`."""
        send = self.world.wire.ways_to(name)[-1 if self._over_http else 0]
        reply = self._hear(name, fields, lambda: send(self.headers, name, **fields))
        self.world.answered.add(name)
        return reply

    def fetch(self, path):
        """The body of a GET. Raises `Refusal`."""
        return self._hear(path, path, lambda: self.world.wire.fetch(self.headers, path))

    def ask_about(self, thing, level, ask):
        """`ask(id)` for a shot or video open at this level. Any other must be refused: None."""
        if self.level(thing) >= level:
            return ask(thing.id)
        if self.level(thing):
            assert outcome(ask, thing.id) == "PERMISSION_DENIED"
        else:
            self.assert_absent(ask, thing.id)
        return None

    @contextmanager
    def knowing(self, ids):
        """Replies may name these, such as a video that the user's own rule names."""
        hidden, self._hidden = self._hidden, self._hidden - ids
        yield
        self._hidden = hidden

    def assert_absent(self, ask, hidden):
        """Asking for this id or name fails exactly as for one that never existed."""
        told = []
        for text in (hidden, UNKNOWN_ID):
            with pytest.raises(Refusal) as refused:
                ask(text)
            told.append((refused.value.status, refused.value.message.replace(text, "?")))
        assert told[0] == told[1]
        assert told[0][0] == "NOT_FOUND"

    def _hear(self, subject, asked, send):
        try:
            reply = send()
        except Refusal as refusal:
            self._note(subject, asked, refusal)
            raise
        self._note(subject, asked, reply)
        return reply

    def _note(self, subject, asked, told):
        text = repr(told)
        self.transcript.append((subject, text))
        assert getattr(told, "status", None) != "INTERNAL", subject
        disclosed = set(re.findall(r"[0-9a-f]{16}", text)) & self._hidden
        assert not {hidden for hidden in disclosed if hidden not in repr(asked)}, (subject, text)
        assert self.user.is_admin or str(self.world.folder) not in text, (subject, text)
