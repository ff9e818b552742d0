import numpy as np
import pytest

from catalog.vocabulary import Event
from shotbase import Client
from shotbase.v1.library_pb2 import BrowseRequest, GetShotRequest, ListVideosRequest
from shotbase.v1.search_pb2 import SearchBatchRequest, SearchRequest
from tests.support.servers import add_filed, fails_with

ONLY_SPORT = """
roles: {fan: {}, nobody: {}}
rules:
  - {allow: {concept: sport}, roles: [fan]}
"""


@pytest.fixture
def vectors(library):
    return {
        "match.mp4": add_filed(library, "match.mp4", ["sport", "food"] * 15),
        "meal.mp4": add_filed(library, "meal.mp4", ["food"] * 40),
        "ward.mp4": add_filed(library, "ward.mp4", ["medicine/surgery"] * 5, Event.DIALOG),
    }


def near(vector, **options):
    return SearchRequest(vector=vector.tobytes(), **options)


def test_hits_are_the_nearest_shots_with_their_cosines(server, vectors):
    query = vectors["meal.mp4"][7]
    cosines = {
        (name, 4.0 * row): cosine
        for name, matrix in vectors.items()
        for row, cosine in enumerate(matrix @ query)
    }

    hits = server.admin.library.Search(near(query)).hits

    assert (hits[0].video, hits[0].start, hits[0].end, hits[0].concept) == (
        "meal.mp4",
        28,
        32,
        "food",
    )
    best = sorted(cosines.values(), reverse=True)[:10]
    assert [hit.score for hit in hits] == pytest.approx(best, abs=0.005)
    assert [cosines[hit.video, hit.start] for hit in hits] == pytest.approx(best, abs=0.005)


@pytest.mark.parametrize("space", ["semantic", "concept", "visual"])
def test_a_stored_shot_is_a_perfect_match_for_itself(server, vectors, space):
    shot = server.admin.search(video="ward.mp4")[2]

    hits = server.admin.search(shot=shot.shot_id, space=space, k=5)

    assert {hit.shot_id: hit.score for hit in hits}[shot.shot_id] == pytest.approx(1, abs=0.01)


def test_a_role_allowed_only_sport_gets_full_pages_of_sport(server, vectors):
    server.apply(ONLY_SPORT)

    reply = server.user("ann", "fan").library.Search(near(vectors["meal.mp4"][0]))

    assert [hit.concept for hit in reply.hits] == ["sport"] * 10
    assert reply.shots_compared == 15


def test_a_user_with_no_rule_gets_nothing(server, vectors):
    server.apply(ONLY_SPORT)
    client = server.user("bob", "nobody")

    assert not client.library.Search(near(vectors["meal.mp4"][0])).hits
    assert client.search(concept="sport") == client.videos() == []
    assert client.browse().node.shots == 0


def test_a_hidden_shot_is_answered_like_one_that_does_not_exist(server, vectors):
    server.apply(ONLY_SPORT)
    fan, hidden = server.user("ann", "fan"), server.admin.search(concept="food")[0].shot_id

    for shot_id in (hidden, "0123456789abcdef", "nonsense"):
        with fails_with("NOT_FOUND", f'no shot "{shot_id}"'):
            fan.search(shot=shot_id)
        with fails_with("NOT_FOUND", f'no shot "{shot_id}"'):
            fan.library.GetShot(GetShotRequest(shot_id=shot_id))


def test_an_admin_can_view_as_a_user_and_nobody_else_can(server, vectors):
    server.apply(ONLY_SPORT)
    server.token("zoë", "fan")

    with Client(server.address, token=server.token("root"), as_user="zoë") as client:
        assert [(video.name, video.shots) for video in client.videos()] == [("match.mp4", 15)]
    with (
        Client(server.address, token=server.token("zoë"), as_user="root") as client,
        fails_with("PERMISSION_DENIED"),
    ):
        client.videos()


def test_concept_and_event_narrow_each_other(server, vectors):
    assert len(server.admin.search(concept="Medicine", event="dialog")) == 5
    assert server.admin.search(concept="food", event="dialog") == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "needs an example"),
        ({"concept": "medicine/surgury"}, 'Did you mean "medicine/surgery"?'),
        ({"event": "party"}, "Use one of: presentation, dialog"),
        ({"concept": "food", "k": 1001}, "k is from 1 to 1000"),
        ({"concept": "food", "page_token": "?"}, "page token"),
        ({"vector": bytes(8)}, "768 float32 values"),
        ({"vector": np.full(768, np.nan, "<f4").tobytes()}, "NaN"),
        ({"image": b"not a picture"}, "picture"),
    ],
)
def test_a_bad_request_names_its_fault(server, vectors, fields, message):
    with fails_with("INVALID_ARGUMENT", message):
        server.admin.library.Search(SearchRequest(**fields))


def test_paging_returns_every_shot_once_while_better_ones_arrive(server, library):
    query = add_filed(library, "long.mp4", ["food", "sport"] * 1300)[0]
    seen = []

    for hit in server.admin.search_pages(near(query, k=400), None).hits:
        seen.append((hit.video, hit.start))
        if len(seen) == 900:
            add_filed(library, "late.mp4", ["food"] * 600)

    assert len(seen) == len(set(seen))
    assert sorted(start for video, start in seen if video == "long.mp4") == list(range(0, 10400, 4))


def test_a_batch_answers_as_its_searches_would_alone(server, vectors):
    searches = [near(vectors["meal.mp4"][0]), SearchRequest(concept="sport", k=3)]
    stub = server.admin.library

    results = stub.SearchBatch(SearchBatchRequest(searches=searches)).results

    assert list(results) == [stub.Search(search) for search in searches]


def test_browsing_counts_nodes_and_varies_their_summaries(server, vectors):
    root = server.admin.browse()
    food = server.admin.library.Browse(BrowseRequest(concept="food", representatives=2))

    assert {node.concept: node.shots for node in root.children} == {
        "medicine": 5,
        "sport": 15,
        "food": 55,
    }
    assert {node.event: node.shots for node in root.scene_nodes} == {"dialog": 5, "other": 70}
    assert {shot.video for shot in food.node.representatives} == {"match.mp4", "meal.mp4"}


def test_videos_are_listed_by_name_in_pages(server, vectors):
    list_videos = server.admin.library.ListVideos

    first = list_videos(ListVideosRequest(page_size=2))
    second = list_videos(ListVideosRequest(page_size=2, page_token=first.next_page_token))

    assert [video.name for video in (*first.videos, *second.videos)] == sorted(vectors)
    assert not second.next_page_token
