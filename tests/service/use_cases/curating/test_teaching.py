import cv2
import pytest

from service.store.transactions import changing_content
from service.store.videos import update_video
from shotbase.v1 import curation_pb2 as pb
from tests.support.clinic import HIERARCHY, filed
from tests.support.servers import fails_with
from tests.support.videos import scenery

SURGERY = "medicine/surgery"


def train(server, concept=SURGERY, **options):
    return server.admin.curation.TrainConcept(pb.TrainConceptRequest(concept=concept, **options))


def add_pinned(server, clinic, name, shows="strange"):
    """Its first half is pinned as surgery, and its second as no medicine at all."""
    video = clinic.add(name, [shows, shows, "sport", "sport"])
    for pin in (
        {"concept": SURGERY, "end": 2},
        {"concept": "medicine", "start": 2, "absent": True},
    ):
        server.admin.curation.AddPin(pb.AddPinRequest(pin={"video": name, **pin}))
    return video


def test_what_pins_teach_closes_like_shots_elsewhere_once_adopted(server, clinic, student):
    for name in ("a.mp4", "b.mp4"):
        add_pinned(server, clinic, name)
    clinic.add("unpinned.mp4", ["strange", "sport", "sport", "sport"])

    report = train(server)

    assert (report.before.recall, report.after.recall, report.after.precision) == (0, 1, 1)
    assert (report.improved, report.present_pictures, report.absent_pictures) == (True, 4, 4)
    assert list(filed(student, "unpinned.mp4")) == [0, 1, 2, 3]

    train(server, adopt=True)

    assert list(filed(student, "unpinned.mp4")) == [1, 2, 3]
    again = pb.ApplyHierarchyRequest(file={"content": HIERARCHY.encode()})
    server.admin.curation.ApplyHierarchy(again)
    assert filed(server.admin, "unpinned.mp4")[0] == SURGERY


def test_a_training_that_cannot_help_is_refused(server, clinic):
    with fails_with("FAILED_PRECONDITION", "no pins or example pictures"):
        train(server)
    with fails_with("FAILED_PRECONDITION", "has no detector"):
        train(server, "unsorted")
    with fails_with("INVALID_ARGUMENT", "1000 pictures at most"):
        train(server, examples=[b""] * 1001)
    add_pinned(server, clinic, "a.mp4", SURGERY)
    with fails_with("FAILED_PRECONDITION", "at least 2 videos"):
        train(server)
    add_pinned(server, clinic, "b.mp4", SURGERY)
    with fails_with("FAILED_PRECONDITION", "does no better"):
        train(server, adopt=True)


def test_pins_of_a_video_that_is_not_served_teach_nothing(server, library, clinic):
    videos = [add_pinned(server, clinic, name) for name in ("a.mp4", "b.mp4", "c.mp4")]
    with changing_content(library.engine) as connection:
        update_video(connection, int(videos[0].id, 16), absent=True)

    assert train(server).present_pictures == 4


@pytest.mark.parametrize(
    "surgery", ["a mountain lake", "{descriptions: a mountain lake, examples: [new.png]}"]
)
def test_what_was_taught_outlives_new_words_and_examples(server, clinic, student, surgery):
    for name, shows in (("a.mp4", "strange"), ("b.mp4", "strange"), ("c.mp4", SURGERY)):
        add_pinned(server, clinic, name, shows)
    clinic.add("unpinned.mp4", ["strange", SURGERY, "sport", "sport"])
    train(server, adopt=True)

    file = {
        "content": HIERARCHY.replace("a surgical operation", surgery).encode(),
        "examples": {"new.png": cv2.imencode(".png", scenery(1))[1].tobytes()},
    }
    server.admin.curation.ApplyHierarchy(pb.ApplyHierarchyRequest(file=file))

    assert filed(student, "unpinned.mp4") == {2: "sport", 3: "sport"}
