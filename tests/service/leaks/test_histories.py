"""Random histories of a library, in which nothing that was closed may open unasked."""

import hashlib
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
import pytest

from catalog import ids
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from service.library import Library
from service.store.sources import sources_of
from service.store.videos import find_video
from service.use_cases.mining.remining import remine_pictures
from service.use_cases.mining.sources import note_gone
from service.use_cases.sandbox import Work
from shotbase.v1 import admin_pb2, curation_pb2, jobs_pb2
from tests.support.databases import external_url, scratch_database
from tests.support.jobs import InProcess, ingest, work_off
from tests.support.servers import Server
from tests.support.videos import scenery, write_shots

SECRET = 9  # the picture that the denied concept has as its example
CUTS = [(1, 2), (2, 1), (1, 3), (3, SECRET), (SECRET, 2), (3, 2)]
NAMES = ["a.mp4", "b.mp4", "c.mp4", "d.mp4"]
WORDINGS = ["a mountain lake", "a steam train", "a bowl of soup"]
SHOT_SECONDS = 0.8
POLICY = """
roles: [student]
rules:
  - {allow: all, roles: [student]}
  - {deny: {concept: secret}, roles: [student]}
"""
_mined = {}


def picture_of(seed):
    if seed != SECRET:
        return scenery(seed)
    return cv2.putText(np.full_like(scenery(0), 255), "TOP", (10, 60), 0, 2, (0, 0, 0), 6)


@cache
def content(cut):
    with TemporaryDirectory() as folder:
        return write_shots(
            Path(folder, "a.mp4"), list(map(picture_of, cut)), SHOT_SECONDS
        ).read_bytes()


@cache
def secret_picture():
    with av.open(BytesIO(content((SECRET, 2)))) as file:
        frame = next(file.decode(video=0)).to_ndarray(format="bgr24")
    return cv2.imencode(".png", frame)[1].tobytes()


def id_of(cut):
    return ids.video_id(hashlib.sha256(content(cut)).hexdigest())


class MinedOnce(InProcess):
    def run(self, function, arguments, progress):
        if function.__name__ != "mine_with":
            return function(*arguments, progress)
        key = arguments[-1].read_bytes()
        if key not in _mined:
            _mined[key] = function(*arguments, progress)
        return _mined[key]


class Quick(Work):
    def run(self, function, *arguments):
        return MinedOnce().run(function, arguments, self.progress)


class History:
    """Acts on a library, and notes apart from it what a student must not see."""

    def __init__(self, library, postgres, folder, stack, random):
        self.postgres, self.folder, self.stack, self.random = postgres, folder, stack, random
        self.closed = {cut: {n for n, seed in enumerate(cut) if seed == SECRET} for cut in CUTS}
        self.protected, self.held, self.seen = set(), set(), set()
        self.bearers = defaultdict(set)
        self.serve(library, {})
        self.reword()
        self.server.apply(POLICY)

    def serve(self, library, tokens):
        self.library, self.server = library, self.stack.enter_context(Server(library))
        self.server.tokens = tokens
        self.admin = self.server.admin

    def served(self):
        listed = {video.video_id for video in self.admin.videos()}
        return [cut for cut in CUTS if ids.format_id(id_of(cut)) in listed]

    def arrive(self, upload=False):
        cut, name = self.random.choice(CUTS), self.random.choice(NAMES)
        hold = self.random.random() < 0.15
        if hold or (cut not in self.seen and self.bearers[name] & (self.protected | self.held)):
            self.held.add(cut)
        path = self.folder / ("sent" if upload else "") / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content(cut))
        if upload:
            name = self.admin.upload(path, hold=hold).name
            work_off(self.library, MinedOnce())
        else:
            ingest(self.library, path, Quick(), hold=hold)
        self.seen.add(cut)
        self.bearers[name].add(cut)

    def upload(self):
        self.arrive(upload=True)

    def reword(self):
        hierarchy = f"concepts: {{secret: {{descriptions: {self.random.choice(WORDINGS)}, "
        picture = secret_picture()
        file = {
            "content": f"{hierarchy}examples: [s.png]}}}}".encode(),
            "examples": {"s.png": picture},
        }
        self.admin.curation.ApplyHierarchy(curation_pb2.ApplyHierarchyRequest(file=file))

    def restore(self):
        old, backup = self.library, self.folder / "backup.zip"
        old.audit.flush()
        url = external_url(self.postgres, old.engine)
        back_up(replace(old.settings, database_url=url), backup, replace=True)
        engine = self.stack.enter_context(scratch_database(self.postgres, "template0"))
        settings = replace(old.settings, data=self.folder / engine.url.database)
        restore(
            replace(settings, database_url=external_url(self.postgres, engine)), backup, resume=True
        )
        library = self.stack.enter_context(closing(Library(engine, settings, old.models.served())))
        self.serve(library, self.server.tokens)

    def close(self, cut):
        shot = self.random.randrange(len(cut))
        self.closed[cut].add(shot)
        self.protected.add(cut)
        span = {"start": SHOT_SECONDS * shot, "end": SHOT_SECONDS * (shot + 1)}
        return {"video": ids.format_id(id_of(cut)), **span}

    def pin(self, cut):
        pin = {"concept": "secret", **self.close(cut)}
        self.admin.curation.AddPin(curation_pb2.AddPinRequest(pin=pin))

    def deny(self, cut):
        rule = {"deny": self.close(cut), "roles": ["student"]}
        self.admin.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule))

    def delete(self, cut):
        request = curation_pb2.DeleteVideoRequest(video=ids.format_id(id_of(cut)))
        self.admin.curation.DeleteVideo(request)

    def forget(self, cut):
        with self.library.engine.connect() as connection:
            sources = sources_of(connection, id_of(cut))
        for source in sources:
            note_gone(self.library.engine, source)
        request = jobs_pb2.ForgetAbsentVideoRequest(video_id=ids.format_id(id_of(cut)))
        self.admin.jobs.ForgetAbsentVideo(request)

    def remine(self, cut):
        with self.library.engine.connect() as connection:
            video = find_video(connection, id_of(cut))
        remine_pictures(self.library.models, self.library.files, video, Quick())

    def release(self, cut):
        """The one explicit act."""
        if self.admin.video(video := ids.format_id(id_of(cut))).video.state == "held":
            self.admin.curation.ReleaseVideo(curation_pb2.ReleaseVideoRequest(video=video))
            self.held.discard(cut)

    def step(self):
        served = self.served()
        of_a_video = [self.pin, self.deny, self.delete, self.forget, self.remine, self.release]
        if served and self.random.random() < 0.55:
            self.random.choice(of_a_video)(self.random.choice(served))
        else:
            acts = [self.arrive, self.upload, self.reword, self.restore]
            self.random.choices(acts, [12, 2, 2, 1])[0]()

    def check(self):
        """Counts the shots that are open and closed."""
        student, counts = self.server.user("ann", "student"), Counter()
        visible = {video.video_id for video in student.videos()}
        for cut in self.served():
            video = ids.format_id(id_of(cut))
            shots = student.video(video).outline.shots if video in visible else []
            shown = {round(shot.start / SHOT_SECONDS) for shot in shots}
            assert not shown & self.closed[cut]
            assert not (shown and cut in self.held)
            counts.update(open=len(shown), closed=len(cut) - len(shown))
        return counts


@pytest.mark.parametrize("seed", range(4))
def test_nothing_that_was_closed_opens_unasked(library, postgres, tmp_path, seed):
    counts = Counter()
    with ExitStack() as stack:
        history = History(library, postgres, tmp_path, stack, Random(seed))
        for _ in range(30):
            history.step()
            counts += history.check()
    assert min(counts["open"], counts["closed"]) > 0
