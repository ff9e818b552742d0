from shotbase.client import pages
from shotbase.v1 import curation_pb2 as pb
from shotbase.v1.library_pb2 import GetPlaybackRequest
from tests.support.clinic import filed
from tests.support.servers import fails_with

SURGERY = "medicine/surgery"


def pin(server, **fields):
    return server.admin.curation.AddPin(pb.AddPinRequest(pin={"video": "ward.mp4", **fields}))


def test_a_pin_refiles_and_closes_a_shot_until_it_is_removed(server, ward, student):
    request = pb.AddPinRequest(shot_id=ward.shots[0].id, pin={"concept": SURGERY})

    added = server.admin.curation.AddPin(request)

    assert [(shot.shot_id, shot.concept) for shot in added.shots] == [(ward.shots[0].id, SURGERY)]
    assert list(filed(student, ward.id)) == [2, 3]
    [listed] = server.admin.curation.ListPins(pb.ListPinsRequest(video="ward.mp4")).pins
    assert (listed.start, listed.end, listed.concept, listed.author) == (0, 1, SURGERY, "root")

    server.admin.curation.RemovePin(pb.RemovePinRequest(pin_id=added.pin_id))

    assert filed(student, ward.id) == {0: "sport", 2: "medicine/scan", 3: "unsorted"}


def played(client):
    reply = client.library.GetPlayback(GetPlaybackRequest(clip={"video": "ward.mp4"}))
    return [(span.start, span.end) for span in reply.spans]


def test_a_pin_closes_and_opens_just_its_own_time(server, ward, student):
    pin(server, concept=SURGERY, start=2.9, end=3.1)
    assert played(student) == [(0, 1), (2, 2.9), (3.1, 4)]

    pin(server, concept=SURGERY, absent=True, start=1, end=1.9)
    assert played(student) == [(0, 1.9), (2, 2.9), (3.1, 4)]

    pin(server, concept=SURGERY, absent=True, start=1.9, end=2)
    assert played(student) == [(0, 2.9), (3.1, 4)]


def test_a_second_word_on_the_same_range_replaces_the_first(server, ward, student):
    first = pin(server, concept=SURGERY, end=1)
    second = pin(server, concept=SURGERY, end=1, absent=True)

    assert list(filed(student, ward.id)) == [0, 2, 3]
    assert len(server.admin.curation.ListPins(pb.ListPinsRequest()).pins) == 1
    assert second.pin_id == first.pin_id  # or one who sent it twice could not remove it


def test_pins_are_paged_from_the_latest(server, ward):
    for end in (1, 2, 3):
        pin(server, event="dialog", end=end)

    listing = pages(server.admin.curation.ListPins, pb.ListPinsRequest(page_size=2))

    found = [[(one.video_name, one.end) for one in page.pins] for page in listing]
    assert found == [[("ward.mp4", 3), ("ward.mp4", 2)], [("ward.mp4", 1)]]


def test_a_pinned_event_is_found_and_explained(server, ward):
    pin(server, event="dialog", end=3)

    assert [hit.start for hit in server.admin.search(event="dialog")] == [0, 1, 2]
    scene = server.admin.video(ward.id).outline.scenes[0]
    assert (scene.event, scene.evidence) == ("dialog", "pinned by an administrator")


def test_a_bad_pin_names_its_fault_and_is_not_kept(server, ward):
    for fields, message in (
        ({}, "needs a concept or an event"),
        ({"concept": "medicine/surgury"}, 'Did you mean "medicine/surgery"?'),
        ({"concept": "sport", "start": 4}, "which lasts 4 s"),
        ({"concept": "sport", "start": 2, "end": 1}, "holds nothing"),
        ({"concept": "sport", "end": float("nan")}, "holds nothing"),
    ):
        with fails_with("INVALID_ARGUMENT", message):
            pin(server, **fields)
    with fails_with("NOT_FOUND", "no pin 7"):
        server.admin.curation.RemovePin(pb.RemovePinRequest(pin_id=7))

    assert not server.admin.curation.ListPins(pb.ListPinsRequest()).pins


def test_a_held_video_is_hidden_until_it_is_released(server, clinic, student):
    clinic.add("new.mp4", ["sport"] * 4, held=True)
    release = pb.ReleaseVideoRequest(video="new.mp4")
    assert student.videos() == []

    server.admin.curation.ReleaseVideo(release)

    assert [(video.name, video.state) for video in student.videos()] == [("new.mp4", "ready")]
    with fails_with("FAILED_PRECONDITION", "is not held"):
        server.admin.curation.ReleaseVideo(release)


def test_a_pin_that_contradicts_another_is_refused(server, ward):
    first = pin(server, concept=SURGERY, start=1, end=3).pin_id
    pin(server, event="dialog", absent=True, end=2)
    for fields in ({"concept": SURGERY}, {"concept": "medicine"}):
        with fails_with("FAILED_PRECONDITION", f"pin {first} says that {SURGERY} is present"):
            pin(server, **fields, absent=True, start=2)
    with fails_with("FAILED_PRECONDITION", "dialog is absent from 0 to 2 s"):
        pin(server, event="dialog", start=1)

    pin(server, concept="medicine", absent=True, start=3)
    pin(server, concept="medicine/scan", absent=True)
    assert len(server.admin.curation.ListPins(pb.ListPinsRequest()).pins) == 4
