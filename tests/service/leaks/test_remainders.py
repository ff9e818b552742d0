"""Ranges are exact, and what they leave of a shot tells nothing of the rest."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from indexer.mined import WHOLE_FRAME, Keyframes, MinedVideo
from service.store.runs import load_shots
from service.store.transactions import changing_content
from service.store.videos import lock_video
from service.use_cases.mining.ingest import serve_run
from shotbase.v1.admin_pb2 import AddRuleRequest, ExplainRequest
from shotbase.v1.library_pb2 import ExportRequest
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.clinic import Clinic, filed
from tests.support.jobs import OPEN_POLICY
from tests.support.numbered_video import number_of
from tests.support.servers import add_filed

SURGERY = "medicine/surgery"


@pytest.fixture
def clinic(library, tmp_path):
    return Clinic(library, tmp_path)


def with_keyframes(clinic, name, keyframes):
    """Four shots of a second. Each keyframe is a time, what it shows, and perhaps a region."""
    video = clinic.add(name, ["food"] * 4)
    times = np.array([keyframe[0] for keyframe in keyframes])
    embeddings = np.array([clinic.showing[keyframe[1]] for keyframe in keyframes], np.float32)
    regions = np.array([(*keyframe, WHOLE_FRAME)[2] for keyframe in keyframes], np.float32)
    found = Keyframes(times.astype(int), times, embeddings, regions)
    with changing_content(clinic.library.engine) as connection:
        stored = lock_video(connection, int(video.id, 16))
        shots = load_shots(connection, stored.run_id)
        shots = replace(shots, features=replace(shots.features, semantic=found.mean_per_shot()))
        mined = MinedVideo(stored.facts, shots, found, np.arange(4) + 0.1)
        serve_run(clinic.library.models, connection, stored.id, mined)
    return video


def nearest(client, clinic, shown):
    request = SearchRequest(vector=clinic.showing[shown].astype("<f4").tobytes(), k=4)
    hits = client.library.Search(request).hits
    return {(hit.video, hit.start, hit.end): round(hit.score, 1) for hit in hits if hit.score > 0.3}


def test_what_is_left_is_filed_and_ranked_by_its_own_keyframes(server, clinic):
    rest = [(second + 0.5, "food") for second in (1, 2, 3)]
    video = with_keyframes(clinic, "a.mp4", [(0.1, SURGERY), (0.3, SURGERY), (0.7, "sport"), *rest])
    server.apply(f"{OPEN_POLICY}  - {{deny: {{video: a.mp4, end: 0.5}}, roles: [student]}}")
    student = server.user("ann", "student")

    assert server.admin.search(concept=SURGERY)[0].shot_id == video.shots[0].id
    assert list(nearest(server.admin, clinic, SURGERY)) == [("a.mp4", 0, 1)]
    assert (student.search(concept=SURGERY), nearest(student, clinic, SURGERY)) == ([], {})
    assert nearest(student, clinic, "sport") == {("a.mp4", 0.5, 1): 1}
    assert filed(student, video.id)[0] == "sport"
    shown = Image.open(BytesIO(student.thumbnail(video.shots[0].id)))
    assert number_of(np.asarray(shown)) in range(5, 10)


def test_an_inset_closes_its_shot_and_is_found_but_files_nothing(server, clinic):
    inset = (0.7, 0, 1, 0.3)
    frames = [(second + 0.1, "sport") for second in range(4)]
    insets = [(1.2, SURGERY, inset), (1.4, SURGERY, inset)]
    video = with_keyframes(clinic, "a.mp4", sorted(frames + insets))
    server.apply(f"{OPEN_POLICY}  - {{deny: {{concept: {SURGERY}}}, roles: [student]}}")
    student = server.user("ann", "student")

    assert set(filed(server.admin, video.id).values()) == {"sport"}
    assert nearest(server.admin, clinic, SURGERY) == {("a.mp4", 1, 2): 1}
    assert (list(filed(student, video.id)), nearest(student, clinic, SURGERY)) == ([0, 2, 3], {})

    server.apply(
        f"{OPEN_POLICY}  - {{deny: {{video: a.mp4, start: 1.2, end: 1.5}}, roles: [student]}}"
    )
    assert (len(filed(student, video.id)), nearest(student, clinic, SURGERY)) == (4, {})


def test_a_dry_run_and_an_explanation_speak_in_seconds_and_name_the_video(server, clinic):
    video = clinic.add("a.mp4", ["sport"] * 4)
    server.apply(OPEN_POLICY)
    server.user("ann", "student")
    rule = {
        "deny": {"video": "a.mp4", "start": 1.25, "end": 1.75},
        "roles": ["student"],
        "name": "x",
    }

    [impact] = server.admin.admin.AddRule(AddRuleRequest(rule=rule, dry_run=True)).impacts
    [added] = server.admin.admin.AddRule(AddRuleRequest(rule=rule)).added_rules
    found = server.admin.admin.Explain(ExplainRequest(user="ann", shot_id=video.shots[1].id))

    assert (impact.lost.play, impact.lost_seconds.play, impact.after_seconds.play) == (0, 0.5, 3.5)
    assert [(one.video, one.lost_seconds) for one in impact.videos] == [("a.mp4", 0.5)]
    assert (added.video_name, found.level) == ("a.mp4", "play")
    assert [(one.start, one.end, one.level) for one in found.stretches] == [
        (1, 1.25, "play"),
        (1.25, 1.75, "none"),
        (1.75, 2, "play"),
    ]
    assert found.stretches[1].reason == "rule x denies find"


@pytest.mark.parametrize("subject", [{"clip": {"video": "a.mp4"}}, {"search": {"video": "a.mp4"}}])
def test_a_timeline_leaves_out_a_range_within_a_shot(server, clinic, subject):
    otio = pytest.importorskip("opentimelineio")
    clinic.add("a.mp4", ["sport"] * 4)
    server.apply("""
        roles: [student]
        rules:
          - {allow: all, roles: [student], level: export}
          - {deny: {video: a.mp4, start: 1.2, end: 1.7}, roles: [student]}
    """)

    replies = server.user("ann", "student").library.Export(ExportRequest(**subject, format="otio"))

    text = b"".join(reply.data for reply in replies).decode()
    used = [clip.source_range for clip in otio.adapters.read_from_string(text).find_clips()]
    seconds = [(r.start_time.to_seconds(), r.end_time_exclusive().to_seconds()) for r in used]
    assert seconds == [(0, 1), (1, 1.2), (1.7, 2), (2, 3), (3, 4)]


def test_pages_of_tied_remainders_hold_each_once_in_whatever_order_videos_came(library, server):
    for name in "abcde":
        [query, *_] = add_filed(library, name, ["sport"] * 3)
        server.admin.videos()  # so the next video's rows come after these
    arrived = list(library.live.contents().table.first_row)
    assert arrived != sorted(arrived)
    server.apply(OPEN_POLICY + "\n  - {mask: all, region: [0, 0, 1, 1], roles: [student]}")
    ann, request, hits = server.user("ann", "student"), SearchRequest(vector=query.tobytes()), []

    request.k = 2
    for _ in range(8):
        page = ann.library.Search(request)
        hits, request.page_token = [*hits, *page.hits], page.next_page_token

    assert not request.page_token
    assert [(int(hit.video_id, 16), hit.start) for hit in hits] == [
        (video, start) for video in sorted(arrived) for start in (0, 4, 8)
    ]
