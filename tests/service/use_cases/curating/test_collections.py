"""The tree of collections, and moves within it."""

import pytest

from shotbase.v1 import collections_pb2 as pb
from shotbase.v1.admin_pb2 import GetPolicyRequest, ListAuditRequest
from shotbase.v1.metadata_pb2 import ImportMetadataRequest, SetMetadataRequest
from tests.support.clinic import Clinic
from tests.support.servers import fails_with

POLICY = """
roles: [student]
rules:
  - {allow: all, roles: [student]}
  - {deny: {collection: closed}, roles: [student], name: exams}
  - {allow: {collection: Closed/Exams}, roles: [student], level: export, name: inner}
"""


@pytest.fixture
def student(library, server, tmp_path):
    clinic = Clinic(library, tmp_path)
    for name, collection in (("a", "Open"), ("b", "Closed/Exams"), ("c", "CLOSED / exams/Old")):
        clinic.add(name, ["sport"] * 4, collection)
    server.apply(POLICY)
    return server.user("ann", "student")


def names(client):
    return "".join(video.name for video in client.videos())


def tree(client):
    listed = client.collections.ListCollections(pb.ListCollectionsRequest()).collections
    return {collection.path.lower(): collection.videos for collection in listed}


def move(server, video, collection, **options):
    request = SetMetadataRequest(video=video, collection=collection, **options)
    return server.admin.metadata.SetMetadata(request)


def rename(server, path, new_path, **options):
    request = pb.RenameCollectionRequest(path=path, new_path=new_path, **options)
    return server.admin.collections.RenameCollection(request)


def add(server, path):
    server.admin.collections.AddCollection(pb.AddCollectionRequest(path=path))


def remove(server, path):
    server.admin.collections.RemoveCollection(pb.RemoveCollectionRequest(path=path))


def logged(server, action):
    return [e.detail for e in server.admin.admin.ListAudit(ListAuditRequest(action=action)).entries]


def test_spellings_of_a_path_are_one_collection_and_hidden_ones_are_not_listed(server, student):
    add(server, " Empty // Shelf ")

    assert tree(server.admin) == {
        "closed": 2,
        "closed/exams": 2,
        "closed/exams/old": 1,
        "empty": 0,
        "empty/shelf": 0,
        "open": 1,
    }
    assert (names(student), tree(student)) == ("a", {"open": 1})


@pytest.mark.usefixtures("student")
def test_an_unknown_collection_is_refused_with_its_line(server):
    with fails_with("INVALID_ARGUMENT", 'policy:5: no collection "Opne". Did you mean "Open"?'):
        server.apply(POLICY.replace("closed", "Opne"))
    for rule in ("{manage: all", "{manage: {collection: Open, tag: blood}"):
        with fails_with("INVALID_ARGUMENT", 'policy:7: "manage" takes only a collection'):
            server.apply(f"{POLICY}  - {rule}, roles: [student]}}")


def test_a_move_lifts_a_deny_only_when_asked(server, student):
    sheet = ImportMetadataRequest(content=b"video,collection\na,Closed\nb,Open\n")
    for attempt in (
        lambda: move(server, "b", ""),
        lambda: server.admin.metadata.ImportMetadata(sheet),
    ):
        with fails_with("FAILED_PRECONDITION", "would lift rule exams"):
            attempt()
    effect = move(server, "b", "Open", dry_run=True).effect
    [impact] = effect.impacts
    assert ([r.name for r in effect.lifted_rules], impact.gained_seconds.play) == (["exams"], 4)
    assert (names(student), logged(server, "video.move")) == ("a", [])

    move(server, "b", "Open", lift_denies=True)
    move(server, "a", "closed/New")

    assert names(student) == "b"
    assert '"old": "Closed/Exams", "new": "Open"' in logged(server, "video.move")[1]


def test_rules_and_the_old_name_follow_a_renaming(server, student):
    assert not rename(server, "closed", "Locked", dry_run=True).impacts[0].video_count

    rename(server, "closed", "Locked")
    rename(server, "locked", "Vault/Locked")

    text = server.admin.admin.GetPolicy(GetPolicyRequest()).text
    assert "{collection: Vault/Locked}" in text
    assert "collection: vault/locked/exams}" in text.lower()
    assert move(server, "a", "Closed/New").video.collection == "Vault/Locked/New"
    server.apply(POLICY)
    assert (names(student), len(logged(server, "collection.rename"))) == ("", 2)
    with fails_with("FAILED_PRECONDITION", "still leads to"):
        add(server, "Closed")
    remove(server, "Closed")
    add(server, "Closed")
    rename(server, "Vault/Locked", "Locked")
    assert tree(server.admin)["locked"] == 3


def test_a_renaming_neither_merges_nor_leaves_a_deny_unasked(server, student):
    for new, cause in (("open", "already"), ("Closed/Exams/In", "itself"), ("Free", "rule exams")):
        with fails_with("FAILED_PRECONDITION", cause):
            rename(server, "Closed/Exams", new)
    [impact] = rename(server, "Closed/Exams", "Free", dry_run=True).impacts
    assert (impact.gained_seconds.export, names(student)) == (8, "a")

    rename(server, "Closed/Exams", "Free", lift_denies=True)

    assert names(student) == "abc"


@pytest.mark.usefixtures("student")
def test_only_an_empty_collection_without_rules_is_removed(server):
    add(server, "Spare/Room")
    for path, cause in (("Closed", "exams, inner"), ("Open", "videos")):
        with fails_with("FAILED_PRECONDITION", cause):
            remove(server, path)

    remove(server, "spare")

    assert "spare/room" not in tree(server.admin)


def test_a_former_path_outlasts_the_collection_that_was_above_it(server, student):
    add(server, "Spare")
    rename(server, "Closed", "Spare/Closed")
    rename(server, "Spare/Closed", "Locked")

    remove(server, "Spare")

    assert move(server, "a", "Spare/Closed").video.collection == "Locked"
    assert names(student) == ""
