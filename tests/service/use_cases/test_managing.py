"""What a manager may do. tests/service/leaks/test_managers.py tries what they may not."""

import grpc
import pytest

from shotbase.v1 import admin_pb2, curation_pb2, words_pb2
from shotbase.v1.auth_pb2 import WhoAmIRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.clinic import Clinic, filed
from tests.support.jobs import pin
from tests.support.servers import fails_with
from tests.support.words import srt

POLICY = """
roles: {lecturer: {groups: [staff]}, student: {}}
rules:
  - {manage: {collection: Ours}, roles: [lecturer], name: chair}
  - {deny: {tag: blood}, roles: [student]}
  - {deny: {video: partly, start: 1, end: 2}, roles: [lecturer]}
  - {allow: {collection: Theirs}, roles: [student], level: find}
"""


@pytest.fixture
def lecturer(library, server, tmp_path):
    clinic = Clinic(library, tmp_path)
    for name, collection in (("talk", "Ours/Week 1"), ("partly", "Ours"), ("other", "Theirs")):
        clinic.add(name, ["sport"] * 4, collection)
    server.apply(POLICY)
    return server.user("lee", "lecturer")


@pytest.fixture
def student(server, lecturer):
    add_rule(lecturer, allow={"all": True}, roles=["student"])
    return server.user("ann", "student")


def add_rule(client, **rule):
    return client.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule)).added_rules[0]


def add_pin(client, video="talk", **fields):
    return client.curation.AddPin(curation_pb2.AddPinRequest(pin={"video": video, **fields})).pin_id


def test_a_manager_opens_and_closes_within_their_collection(server, lecturer, student):
    rule = add_rule(lecturer, deny={"video": "talk", "start": 1, "end": 3}, roles=["student"])

    assert lecturer.auth.WhoAmI(WhoAmIRequest()).manages == ["Ours"]
    assert (rule.deny.collection, rule.manager, list(filed(student, "talk"))) == (
        "Ours",
        "lee",
        [0, 3],
    )
    assert {shot.level for shot in student.video("other").outline.shots} == {"find"}
    with fails_with("FAILED_PRECONDITION", "would lift"):
        server.admin.metadata.SetMetadata(SetMetadataRequest(video="talk", collection="Theirs"))
    lecturer.admin.RemoveRule(admin_pb2.RemoveRuleRequest(rule_id=rule.rule_id))
    assert len(filed(student, "talk")) == 4


@pytest.mark.usefixtures("student")
def test_a_managers_file_is_their_part_and_an_admins_does_not_drop_it_unasked(server, lecturer):
    text = lecturer.admin.GetPolicy(admin_pb2.GetPolicyRequest()).text
    assert ([word for word in ("Theirs", "blood", "staff") if word in text], "chair" in text) == (
        [],
        True,
    )

    edited = text.replace("by: lee", "level: export, by: root")
    change = lecturer.admin.ApplyPolicy(admin_pb2.ApplyPolicyRequest(content=edited.encode()))

    assert [(rule.level, rule.manager) for rule in change.added_rules] == [("export", "lee")]
    assert len(server.admin.admin.GetPolicy(admin_pb2.GetPolicyRequest()).rules) == 5
    with fails_with("ABORTED", "lee"):
        server.admin.admin.ApplyPolicy(admin_pb2.ApplyPolicyRequest(content=POLICY.encode()))


@pytest.mark.usefixtures("student")
def test_no_refusal_suggests_a_name_that_is_not_the_managers_to_know(lecturer):
    [shot, *_] = lecturer.video("talk").outline.shots
    for ask in (
        lambda: add_rule(lecturer, allow={"all": True}, users=["anna"]),
        lambda: add_rule(lecturer, allow={"video": "othe"}, roles=["student"]),
        lambda: add_rule(lecturer, allow={"collection": "Their"}, roles=["student"]),
        lambda: lecturer.admin.Explain(admin_pb2.ExplainRequest(user="anna", shot_id=shot.shot_id)),
    ):
        with pytest.raises(grpc.RpcError) as refused:
            ask()
        assert not [n for n in ('"ann"', '"other"', '"Theirs"') if n in refused.value.details()]


def test_an_admins_hold_takes_over_a_managers(server, lecturer, student):
    hold, release = (
        curation_pb2.HoldVideoRequest(video="talk"),
        curation_pb2.ReleaseVideoRequest(video="talk"),
    )
    lecturer.curation.HoldVideo(hold)
    assert (lecturer.video("talk").video.state, len(student.videos())) == ("held", 2)

    server.admin.curation.HoldVideo(hold)

    with fails_with("NOT_FOUND"):
        lecturer.curation.ReleaseVideo(release)
    server.admin.curation.ReleaseVideo(release)
    assert len(student.videos()) == 3


def test_a_managers_pin_only_closes(server, lecturer, student):
    hidden, admins = pin(server, "partly", start=1, end=2), pin(server, "talk", start=3, end=4)
    closing = add_pin(lecturer, concept="blood", start=0, end=1)
    harmless = add_pin(lecturer, concept="medicine/scan", start=1.2, end=1.8)

    listed = lecturer.curation.ListPins(curation_pb2.ListPinsRequest()).pins
    assert [one.pin_id for one in listed] == [harmless, closing, admins]
    assert list(filed(student, "talk")) == [1, 2]
    for fields in (
        {"absent": True, "start": 1, "end": 2},
        {"start": 3, "end": 4},
        {"video": "partly"},
    ):
        with fails_with("PERMISSION_DENIED"):
            add_pin(lecturer, concept="blood", **fields)
    for pin_id, status in (
        (hidden, "NOT_FOUND"),
        (admins, "PERMISSION_DENIED"),
        (closing, "PERMISSION_DENIED"),
    ):
        with fails_with(status):
            lecturer.curation.RemovePin(curation_pb2.RemovePinRequest(pin_id=pin_id))
    lecturer.curation.RemovePin(curation_pb2.RemovePinRequest(pin_id=harmless))


def test_a_manager_corrects_words_but_moves_none_out_of_closed_time(server, lecturer):
    def send(*lines, name="a.srt", video="talk"):
        request = words_pb2.AddSubtitlesRequest(video=video, name=name, content=srt(*lines))
        return lecturer.words.AddSubtitles(request).lines

    closed = (3.2, 3.8, "She is called Vera.")
    send((0, 1, "god morning"), closed)
    pin(server, "talk", start=3, end=4)

    assert send((0, 1, "good morning"), closed) == 2
    for attempt in (
        lambda: send((1, 2, "she is called vera"), name="b.srt"),
        lambda: send((0, 1, "good morning")),
        lambda: lecturer.words.RemoveSubtitles(
            words_pb2.RemoveSubtitlesRequest(video="talk", name="a.srt")
        ),
        lambda: send((0, 1, "good morning"), video="partly"),
    ):
        with fails_with("PERMISSION_DENIED"):
            attempt()


def test_a_managers_rule_on_themselves_does_not_tell_what_a_hidden_part_shows(server, lecturer):
    pin(server, "talk", "medicine/surgery", start=1, end=2)
    add_rule(server.admin, deny={"video": "talk", "start": 1, "end": 1.9}, roles=["lecturer"])
    add_rule(lecturer, allow={"all": True}, roles=["student"])
    before = lecturer.video("talk")

    add_rule(lecturer, deny={"concept": "medicine/surgery"}, roles=["lecturer", "student"])

    assert lecturer.video("talk") == before
    assert list(filed(server.user("ann", "student"), "talk")) == [0, 2, 3]
