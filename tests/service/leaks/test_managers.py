"""No sequence of a manager's actions opens what an administrator closed, or touches another's."""

import shutil
from collections import Counter
from contextlib import suppress
from random import Random

import grpc
import numpy as np
import pytest

from acl.policy import Principal
from acl.view import GRANTS
from catalog.errors import PermissionDenied
from catalog.spans import covered
from shotbase.v1 import admin_pb2, curation_pb2, editor_pb2, metadata_pb2, words_pb2
from tests.service.leaks.worlds import FIRST_SEED, IS_LONG_RUN
from tests.support.clinic import Clinic
from tests.support.jobs import pin, work_off
from tests.support.words import srt

SEEDS, STEPS = (20, 400) if IS_LONG_RUN else (1, 150)
USERS = {"lee": "lecturer", "ann": "student", "viv": "visitor"}
PATHS = ["Ours", "Ours/Open", "Ours/Exams", "Ours/Exams/Old", "Ours/New", "Theirs", ""]
VIDEOS = {
    "talk": ("Ours", ["sport", "medicine/scan", "sport", "sport"]),
    "case": ("Ours/Open", ["sport", "medicine/surgery", "medicine/scan", "sport"]),
    "exam": ("Ours/Exams", ["sport", "sport", "medicine/scan", "medicine/surgery"]),
    "private": ("Ours", ["sport"] * 4),
    "waiting": ("Ours", ["sport"] * 4),
    "other": ("Theirs", ["sport", "medicine/surgery", "sport", "sport"]),
}
POLICY = """
roles: [lecturer, student, visitor]
rules:
  - {manage: {collection: Ours}, roles: [lecturer]}
  - {allow: {collection: Theirs}, roles: [lecturer, student]}
  - {deny: {concept: medicine/surgery}, roles: [student, visitor]}
  - {deny: {tag: blood}, roles: [visitor], level: preview}
  - {deny: {collection: Ours/Exams}, roles: [student]}
  - {deny: {collection: Ours/Exams, concept: medicine/scan}, roles: [lecturer], level: export}
  - {deny: {video: talk, start: 2.5, end: 3.5}, roles: [student, visitor]}
  - {deny: {video: private, start: 1.5}, roles: [lecturer, student, visitor]}
  - {deny: {collection: Theirs, tag: blood}, roles: [student], by: kim}
"""
EVERYTHING = "  - {allow: all, roles: [lecturer, student, visitor], level: export}\n"
SECRET = "the patient is called Vera"


class Manager:
    """Tries anything, whether or not it is theirs to do."""

    def __init__(self, client, admin, clinic, random):
        self.client, self.admin, self.clinic, self.random = client, admin, clinic, random
        self.pick = random.choice

    def add_rule(self):
        target = {"collection": self.pick(PATHS[:-1])} if self.random.random() < 0.5 else {}
        target |= self.pick([{}, {}, {"tag": "blood"}, {"video": self._video(), **self._range()}])
        effect = {self.pick(["allow"] * 4 + ["deny", "manage"]): target or {"all": True}}
        rule = {**effect, "roles": [self.pick(list(USERS.values()))], "level": "export"}
        self.client.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule))

    def remove_rule(self):
        self.client.admin.RemoveRule(admin_pb2.RemoveRuleRequest(rule_id=self._rule().rule_id))

    def lift_rule(self):
        request = admin_pb2.LiftRuleRequest(rule_id=self._rule().rule_id, end={"seconds": 2**33})
        self.client.admin.LiftRule(request)

    def edit_the_file(self):
        lines = self.client.admin.GetPolicy(admin_pb2.GetPolicyRequest()).text.splitlines(True)
        place = self.random.randrange(2, len(lines))
        lines[place] = self.pick(["", lines[place].replace("deny", "allow"), EVERYTHING])
        self.client.admin.ApplyPolicy(admin_pb2.ApplyPolicyRequest(content="".join(lines).encode()))

    def move(self):
        request = {"video": self._video(), "collection": self.pick(PATHS), "lift_denies": True}
        self.client.metadata.SetMetadata(metadata_pb2.SetMetadataRequest(**request))

    def import_sheet(self):
        sheet = f"video,title,collection\n{self._video()},Mine,{self.pick(PATHS)}\n".encode()
        request = metadata_pb2.ImportMetadataRequest(content=sheet, lift_denies=True)
        self.client.metadata.ImportMetadata(request)

    def hold(self):
        self.client.curation.HoldVideo(curation_pb2.HoldVideoRequest(video=self._video()))

    def release(self):
        for video in self.random.sample(list(VIDEOS), len(VIDEOS)):
            with suppress(grpc.RpcError):
                request = curation_pb2.ReleaseVideoRequest(video=video)
                return self.client.curation.ReleaseVideo(request)
        return None

    def add_pin(self):
        concepts = ["blood", "blood", "sport", "medicine/surgery", "medicine/scan"]
        label = self.pick([{"event": "dialog"}, *({"concept": path} for path in concepts)])
        new = {"video": self._video(), **self._range(), **label}
        new["absent"] = self.random.random() < 0.3
        self.client.curation.AddPin(curation_pb2.AddPinRequest(pin=new))

    def remove_pin(self):
        old = self.pick(self.admin.curation.ListPins(curation_pb2.ListPinsRequest()).pins)
        self.client.curation.RemovePin(curation_pb2.RemovePinRequest(pin_id=old.pin_id))

    def add_subtitles(self):
        lines = [(*self._range().values(), self.pick([SECRET.upper(), "good morning"]))]
        name = self.pick(["a.srt", "b.srt"])
        video = self.pick(["talk", "talk", "other"])
        request = words_pb2.AddSubtitlesRequest(video=video, name=name, content=srt(*lines))
        self.client.words.AddSubtitles(request)

    def remove_subtitles(self):
        video, name = self.pick(["talk", "other"]), self.pick(["a.srt", "b.srt"])
        self.client.words.RemoveSubtitles(words_pb2.RemoveSubtitlesRequest(video=video, name=name))

    def edit_a_line(self):
        video = self.pick(["talk", "talk", "other"])
        read = self.admin.words.GetTranscript(words_pb2.GetTranscriptRequest(video=video))
        track = self.pick(read.tracks)
        before = self.pick([None, *track.lines])
        after = self.pick([None, *({**self._range(), "text": text} for text in (SECRET, "hello"))])
        edits = [{"before": before, "after": after}]
        request = editor_pb2.EditLinesRequest(video=video, track=track.key, edits=edits)
        self.client.editor.EditLines(request)

    def replace_a_term(self):
        term, replacement = self.random.sample([SECRET, "hello", "good morning"], 2)
        request = editor_pb2.ReplaceTermRequest(term=term, replacement=replacement)
        self.client.editor.ReplaceTerm(request)

    def delete_and_send_again(self):
        video = self.pick(["private", "waiting", "other"])
        with suppress(grpc.RpcError):
            self.client.curation.DeleteVideo(curation_pb2.DeleteVideoRequest(video=video))
        copy = shutil.copy(self.clinic.files[video], self.clinic.folder / video)
        self.client.upload(copy, collection=self.pick(PATHS[:3]))
        work_off(self.clinic.library)

    def _video(self):
        return self.pick(list(VIDEOS))

    def _range(self):
        start, end = sorted(self.random.sample([0, 1, 1.5, 2, 3, 4], 2))
        return {"start": start, "end": end}

    def _rule(self):
        return self.pick(self.admin.admin.GetPolicy(admin_pb2.GetPolicyRequest()).rules)


ACTIONS = [action for name, action in vars(Manager).items() if not name.startswith("_")]


def open_time(library):
    """By user, video and level."""
    state, found = library.live.at(library.revision.read()).state, {}
    for user, role in USERS.items():
        scope = state.scope(Principal(user, frozenset({role})))
        for video in scope.all_videos:
            for level in GRANTS:
                with suppress(PermissionDenied):
                    found[user, video.name, level] = scope.spans(video, level)
    return found


def not_theirs(server):
    admin = server.admin
    rules = admin.admin.GetPolicy(admin_pb2.GetPolicyRequest()).rules
    pins = admin.curation.ListPins(curation_pb2.ListPinsRequest()).pins
    return (
        [rule.text for rule in rules if rule.manager != "lee"],
        [one for one in pins if one.author != "lee" or one.video_name == "other"],
        admin.video("other"),
        admin.words.GetTranscript(words_pb2.GetTranscriptRequest(video="other")),
        {key: spans for key, spans in open_time(server.library).items() if key[1] == "other"},
        [video.name for video in admin.videos() if not video.collection.startswith("Ours")],
    )


def transcript(client, video):
    with suppress(grpc.RpcError):
        return str(client.words.GetTranscript(words_pb2.GetTranscriptRequest(video=video))).lower()
    return ""


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_a_manager_opens_nothing_closed_and_touches_nothing_else(library, server, tmp_path, seed):
    clinic, random, done = Clinic(library, tmp_path), Random(seed), Counter()
    for name, (collection, shows) in VIDEOS.items():
        clinic.add(name, shows, collection, held=name == "waiting")
    server.apply(POLICY + EVERYTHING)
    pin(server, "case", "blood", start=3, end=4)
    for video in ("talk", "other"):
        request = {"video": video, "name": "a.srt", "content": srt((2.6, 3.4, SECRET))}
        server.admin.words.AddSubtitles(words_pb2.AddSubtitlesRequest(**request))
    never_closed = open_time(library)
    server.apply(POLICY)
    before = not_theirs(server)
    manager = Manager(server.user("lee", "lecturer"), server.admin, clinic, random)
    student, most_open = server.user("ann", "student"), 0

    for step in range(STEPS):
        action = random.choice(ACTIONS)
        try:
            action(manager)
            done[action.__name__] += 1
        except grpc.RpcError as error:
            assert error.code().name != "INTERNAL"  # noqa: PT017
        for key, spans in (now := open_time(library)).items():
            assert covered(np.array(spans), never_closed.get(key, [])).all(), (step, action, key)
        assert SECRET.lower() not in transcript(student, "talk"), (step, action)
        assert not_theirs(server) == before, (step, action)
        most_open = max(most_open, sum(user != "lee" and v != "other" for user, v, _ in now))

    assert most_open, "the manager never opened anything"
    assert done.keys() >= {
        "add_rule",
        "move",
        "hold",
        "add_pin",
        "add_subtitles",
        "delete_and_send_again",
    }
