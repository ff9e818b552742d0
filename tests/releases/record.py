"""Stores a small library with a release, for every later version to open.

In a checkout of the release, with its own dependencies:

    PYTHONPATH=.:proto python PATH/TO/record.py PATH/TO/tests/releases/VERSION

That writes its data folder, its backup, what each user was shown, and a deleted video's file.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import numpy as np
from google.protobuf.json_format import MessageToDict

from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2, library_pb2, words_pb2
from tests.support.videos import BLUE, GREEN, RED, SIZE, scenery, write_shots

PASSWORD = "only for this test"
ROLES = {"root": "admin", "ann": "student", "raj": "resident", "vic": "visitor"}
POLICY = """
roles: {student: {}, resident: {inherits: [student]}, visitor: {}}
rules:
  - {allow: all, roles: [student]}
  - {allow: all, roles: [resident], level: export, until: 2999-01-01}
  - {allow: {video: lecture.mp4, start: 1, end: 6}, roles: [visitor], level: preview}
  - {name: theatre, deny: {concept: medicine/surgery}, roles: [student], unless_role: [resident]}
  - {deny: {concept: marked}, roles: [student]}
  - {deny: {event: clinical_operation}, users: [raj], level: play}
  - {deny: {video: private.mp4}, roles: [student]}
  - {name: consent, deny: {video: ward.mp4, start: 3, end: 5}, roles: [student]}
  - {deny: {video: deleted.mp4}, roles: [student]}
"""
CURATION = """
concepts add marked "a confidential document"
pin add lecture.mp4 --start 6 --end 8 --concept marked
pin add private.mp4 --start 0 --end 2 --concept marked
pin add lecture.mp4 --start 0 --end 6 --concept marked --absent
pin add private.mp4 --start 2 --end 4 --concept marked --absent
concepts train marked --adopt
pin add lecture.mp4 --start 2 --end 3 --concept medicine/surgery
pin add ward.mp4 --start 0 --end 2 --event clinical_operation
metadata set lecture.mp4 --title "Anatomie für alle" --collection Lectures --air-time 2020-05-01
subtitles add lecture.mp4 words.en.srt
subtitles add ward.mp4 words.en.srt
acl apply policy.yaml --force
"""
WORDS = ("stethoscope", "scalpel", "diagnosis", "farewell")  # one for each shot


def survey(client):
    """All that this user is shown."""
    seen = {
        "videos": plain(client.videos()),
        "shots": plain(
            sorted(client.search(min_duration=0.01, k=None), key=lambda shot: shot.shot_id)
        ),
        "found by word": {
            word: sorted(shot.shot_id for shot in client.search(word, fields=["words"]))
            for word in WORDS
        },
        "transcripts": {},
        "spans played": {},
    }
    for name in (video["name"] for video in seen["videos"]):
        with suppress(grpc.RpcError):
            words = client.words.GetTranscript(words_pb2.GetTranscriptRequest(video=name))
            seen["transcripts"][name] = plain(words.tracks)
        with suppress(grpc.RpcError):
            request = library_pb2.GetPlaybackRequest(clip=library_pb2.Clip(video=name))
            seen["spans played"][name] = plain(client.library.GetPlayback(request).spans)
    return seen


def inventory(client):
    """What only administrators are shown."""
    admin, curation = client.admin, client.curation
    policy = admin.GetPolicy(admin_pb2.GetPolicyRequest())
    tokens = admin.ListTokens(admin_pb2.ListTokensRequest()).tokens
    return {
        "roles": plain(policy.roles),
        "rules": plain(policy.rules),
        "users": plain(admin.ListUsers(admin_pb2.ListUsersRequest()).users),
        "tokens": plain(token for token in tokens if not token.HasField("expires")),
        "pins": plain(curation.ListPins(curation_pb2.ListPinsRequest()).pins),
        "concepts": plain(curation.GetHierarchy(curation_pb2.GetHierarchyRequest()).concepts),
        "audit": plain(admin.ListAudit(admin_pb2.ListAuditRequest(page_size=1000)).entries[::-1]),
    }


def plain(messages):
    options = {"preserving_proto_field_name": True, "always_print_fields_with_no_presence": True}
    return [MessageToDict(message, **options) for message in messages]


def stripes(width):
    picture = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    picture[:, np.arange(SIZE[0]) // width % 2 == 0] = (250, 220, 0)
    return picture


def command(line):
    return [sys.executable, "-m", "ops.cli", *shlex.split(line)]


def run(line):
    subprocess.run(command(line), check=True)


@contextmanager
def serving():
    line = command("serve --grpc-port=0 --http-port=0")
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(m[1] for said in server.stderr if (m := re.search(r"gRPC on (\S+)", said)))
        finally:
            server.terminate()
            server.communicate()


def add_users(address):
    """Returns a token of each."""
    with Client(address) as first:
        first.login("admin", Path("data/admin-password").read_text().split()[-1])
        for role in ("student", "resident", "visitor"):
            first.admin.AddRole(admin_pb2.AddRoleRequest(role=admin_pb2.Role(name=role)))
        for name, role in ROLES.items():
            first.admin.AddUser(
                admin_pb2.AddUserRequest(name=name, roles=[role], password=PASSWORD)
            )
        requests = (admin_pb2.CreateTokenRequest(user=name, label="kept") for name in ROLES)
        return {request.user: first.admin.CreateToken(request).token for request in requests}


def fill(admin):
    for name, pictures in {
        "lecture.mp4": [scenery(1), RED, scenery(2), stripes(10)],
        "ward.mp4": [scenery(3), GREEN, scenery(4), BLUE],
        "private.mp4": [stripes(12), scenery(5)],
        "unpinned.mp4": [scenery(6), stripes(11)],  # only the teaching closes its second shot
        "held.mp4": [scenery(7)],
        "deleted.mp4": [scenery(8)],
    }.items():
        job = admin.upload(write_shots(Path(name), pictures, 2), hold=name == "held.mp4")
        assert admin.wait(job).state == "done"
    cue = "{0}\n00:00:0{1},300 --> 00:00:0{2},700\nThe {3}.\n\n"
    cues = (cue.format(n + 1, 2 * n, 2 * n + 1, word) for n, word in enumerate(WORDS))
    Path("words.en.srt").write_text("".join(cues))
    Path("policy.yaml").write_text(POLICY)
    for line in CURATION.strip().splitlines():
        run(line)
    shot = admin.search(video="ward.mp4", k=None)[-1]
    run(f"pin add --shot {shot.shot_id} --concept blood")
    admin.curation.DeleteVideo(curation_pb2.DeleteVideoRequest(video="deleted.mp4"))


def ownerless(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def record(target):
    with serving() as address:
        tokens = add_users(address)
        clients = {name: Client(address, token=token) for name, token in tokens.items()}
        fill(clients["root"])
        views = {name: survey(client) for name, client in clients.items()}
        recorded = {"secrets": tokens, "views": views, "inventory": inventory(clients["root"])}
    run(f"backup {shlex.quote(str(target / 'backup.zip'))}")
    for name in ("admin-password", "postgres.log"):
        Path("data", name).unlink()
    with tarfile.open(target / "data.tar.xz", "w:xz", preset=6) as archive:
        archive.add("data", filter=ownerless)
    shutil.copy("deleted.mp4", target)
    (target / "recorded.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir()
    with TemporaryDirectory(prefix="shotbase-") as scratch:
        os.environ.pop("SHOTBASE_DATABASE_URL", None)
        os.environ.update(PYTHONPATH=os.pathsep.join(sys.path[1:]), SHOTBASE_DATA=f"{scratch}/data")
        os.environ.update(SHOTBASE_SPEECH="off", SHOTBASE_SLIDES="off")
        os.chdir(scratch)
        record(target)
