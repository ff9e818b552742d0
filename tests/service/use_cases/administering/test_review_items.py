import json
from random import Random

import pytest
from typer.testing import CliRunner

from ops.cli.main import app
from shotbase.client import pages
from shotbase.v1 import review_pb2 as pb
from shotbase.v1.admin_pb2 import ListAuditRequest, ListReviewQueueRequest
from shotbase.v1.curation_pb2 import AddPinRequest, ListPinsRequest, RemovePinRequest
from tests.support.servers import fails_with
from tests.support.sights import CORNER, SURGERY, add_sights

POLICY = """
roles: [student]
rules:
  - {allow: all, roles: student}
  - {name: theatre, deny: {concept: medicine/surgery}, roles: student}
  - {name: gore, deny: {tag: blood}, roles: student}
"""
FOREST = {"nature/forest": 0.1}


def doubtful(cosine=0.04):
    return FOREST | {SURGERY: cosine}


@pytest.fixture
def admin(server):
    server.apply(POLICY)
    return server.admin


def listed(admin, **request):
    listing = pages(admin.review.ListReviewItems, pb.ListReviewItemsRequest(**request))
    return [item for page in listing for item in page.items]


def places(items):
    return [(item.video, item.start, item.end) for item in items]


def judge(admin, item, **verdict):
    place = {"video": item.video_id, "start": item.start, "end": item.end}
    return admin.review.JudgeReviewItem(pb.JudgeReviewItemRequest(**place, **verdict)).pin_ids


def pin(admin, video, start, end, concept="medicine/surgery", absent=True):
    place = {"video": video, "start": start, "end": end}
    admin.curation.AddPin(AddPinRequest(pin=place | {"concept": concept, "absent": absent}))


def pinned(admin):
    found = admin.curation.ListPins(ListPinsRequest()).pins
    return sorted((one.concept or one.event, one.start, one.end) for one in found)


def seen_by_student(server):
    hits = server.user("sam", "student").search(event="other", k=None)
    return sorted(shot.start for shot in hits)


def test_adjacent_shots_are_one_item_and_the_most_uncertain_come_first(server, admin):
    assert not listed(admin)
    add_sights(server.library, "a.mp4", [doubtful(), doubtful(0.05), FOREST, doubtful(0.06)])
    add_sights(server.library, "b.mp4", [doubtful(0.055), {SURGERY: 0.1}])

    items = listed(admin, page_size=1)

    assert places(items) == [("a.mp4", 12, 16), ("b.mp4", 0, 4), ("a.mp4", 0, 8)]
    [question] = items[2].questions
    assert (items[2].shots, question.label, question.rule_ids) == (
        2,
        "medicine/surgery",
        ["theatre"],
    )
    assert [(frame.time, frame.region) for frame in question.frames] == [(4, []), (0, [])]
    assert admin.admin.ListReviewQueue(ListReviewQueueRequest()).total == 4
    with fails_with("INVALID_ARGUMENT", "page token"):
        listed(admin, page_token="1/2")


def test_the_frame_of_a_part_lies_in_it_and_has_its_box(server, admin):
    insets = [(1, {SURGERY: 0.05}), (2, FOREST), (3, {SURGERY: 0.1})]
    add_sights(server.library, "a.mp4", [FOREST], insets)
    [frame] = listed(admin)[0].questions[0].frames
    assert (frame.time, frame.position, tuple(frame.region)) == (3, 0.75, CORNER)

    pin(admin, "a.mp4", 2.5, 3.5)

    shown = [(i.start, i.end, i.questions[0].frames[0].time) for i in listed(admin)]
    assert shown == [(0, 2.5, 1), (3.5, 4, 3.75)]
    for item in listed(admin):
        judge(admin, item, absent=True)
    assert (listed(admin), seen_by_student(server)) == ([], [0])


def test_no_opens_just_what_was_in_doubt_and_can_be_undone(server, admin):
    operation = {SURGERY: 0.1}
    blood = [(time, {"blood": 0.1}) for time in (1, 5)]
    add_sights(server.library, "a.mp4", [doubtful(), operation, doubtful()], blood)
    [item] = listed(admin)

    pin_ids = judge(admin, item, absent=True)

    surgery = [("medicine/surgery", 0, 4), ("medicine/surgery", 8, 12)]
    assert pinned(admin) == [("blood", 0, 8), *surgery]
    assert (listed(admin), seen_by_student(server)) == ([], [0, 8])
    entries = admin.admin.ListAudit(ListAuditRequest()).entries
    assert [entry.action for entry in entries].count("review.judge") == 1
    with fails_with("ABORTED", "judged already"):
        judge(admin, item, absent=True)

    for pin_id in pin_ids:
        admin.curation.RemovePin(RemovePinRequest(pin_id=pin_id))
    assert (listed(admin), seen_by_student(server)) == ([item], [])
    with fails_with("ABORTED", "not in doubt of sport"):
        judge(admin, item, labels=["blood", "sport"], absent=True)
    assert not pinned(admin)


def test_yes_settles_two_concepts_though_a_shot_is_filed_under_one(server, admin):
    server.apply(POLICY + "  - {deny: {concept: food}, roles: student}")
    add_sights(server.library, "a.mp4", [doubtful()], [(1, {"food": 0.1})])
    [item] = listed(admin)
    assert {question.label for question in item.questions} == {"medicine/surgery", "food"}

    judge(admin, item)

    assert (listed(admin), seen_by_student(server)) == ([], [])
    assert not admin.admin.ListReviewQueue(ListReviewQueueRequest()).doubts


def test_an_item_that_a_pin_joins_to_an_earlier_one_is_still_listed(server, admin):
    shots = [doubtful(0.06), {SURGERY: 0.1}, doubtful(), FOREST, doubtful(0.05)]
    add_sights(server.library, "a.mp4", shots)
    listing = pages(admin.review.ListReviewItems, pb.ListReviewItemsRequest(page_size=1))
    assert places(next(listing).items) == [("a.mp4", 0, 4)]

    pin(admin, "a.mp4", 4, 8, "nature/forest", absent=False)

    rest = [item for page in listing for item in page.items]
    assert places(rest) == [("a.mp4", 16, 20), ("a.mp4", 0, 12)]


def test_paging_skips_nothing_whatever_is_pinned(server, admin):
    random = Random(0)
    for name in "ab":
        shots = [random.choice([FOREST, doubtful(), doubtful(0.05)]) for _ in range(30)]
        add_sights(server.library, name, shots)

    def seconds(items):
        return {(i.video, t) for i in items for t in range(int(i.start), int(i.end))}

    shown = []
    for page in pages(admin.review.ListReviewItems, pb.ListReviewItemsRequest(page_size=2)):
        shown += page.items
        start = random.randrange(110)
        pin(admin, random.choice("ab"), start, start + random.randint(1, 9))

    assert set() < seconds(listed(admin)) <= seconds(shown)


def test_the_command_line_lists_and_judges(server, admin, commands_open_library):
    add_sights(server.library, "a.mp4", [doubtful(), doubtful(), FOREST, doubtful(0.06)])

    def run(command):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    assert "medicine/surgery at 12.00 s" in run("review list").splitlines()[1]
    run("review judge a.mp4 --start 0 --end 8 --absent")
    assert [item["start"] for item in json.loads(run("review list --json"))["items"]] == [12]
    assert seen_by_student(server) == [0, 4, 8]
