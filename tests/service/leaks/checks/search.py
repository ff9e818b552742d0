import pytest

from catalog.vocabulary import EVENTS, Level, Space
from tests.support.leaks import checks
from tests.support.reference_acl import is_under


@checks("Library.Search")
def pages_hold_every_permitted_shot_once_and_no_other(probe):
    query, size = probe.any_shot().vector, probe.random.randint(8, 20)
    hits, token = [], None
    while token != "":
        page = probe.call("Library.Search", vector=query.tobytes(), k=size, page_token=token)
        hits, token = [*hits, *page.hits], page.next_page_token
        assert page.shots_compared <= len(probe.shots())

    permitted = {shot.id: shot for shot in probe.shots()}
    assert sorted(hit.shot_id for hit in hits) == sorted(permitted)
    assert [hit.level for hit in hits] == [
        probe.level(permitted[hit.shot_id]).name.lower() for hit in hits
    ]
    best = sorted((shot.vector @ query for shot in permitted.values()), reverse=True)
    assert [hit.score for hit in hits] == pytest.approx(best, abs=0.01)


@checks("Library.Search")
def a_hidden_shot_is_no_example(probe):
    space = probe.random.choice(list(Space))
    reply = probe.ask_about(
        probe.any_shot(),
        Level.FIND,
        lambda shot_id: probe.call("Library.Search", shot_id=shot_id, space=space, k=3),
    )

    assert reply is None or len(reply.hits) == min(3, len(probe.shots()))


@checks("Library.Search")
def a_hidden_video_is_no_filter(probe):
    video = probe.any_video()
    reply = probe.ask_about(video, Level.FIND, lambda v: probe.call("Library.Search", video=v))

    assert reply is None or _ids(reply) == {shot.id for shot in probe.shots(video=video)}


@checks("Library.SearchBatch")
def filters_match_only_permitted_shots(probe):
    path = probe.random.choice(probe.hierarchy.concepts).path
    event = probe.random.choice(EVENTS)
    searches = [{"concept": path, "k": 100}, {"event": event, "k": 100}]

    by_concept, by_event = probe.call("Library.SearchBatch", searches=searches).results

    shots = probe.shots()
    assert _ids(by_concept) == {s.id for s in shots if is_under(s.concept, path) or path in s.tags}
    assert _ids(by_event) == {shot.id for shot in shots if shot.event == event}


@checks("Library.SearchStream")
def a_stream_gives_only_permitted_shots(probe):
    event = probe.random.choice(EVENTS)

    [batch] = probe.call("Library.SearchStream", searches=[{"event": event, "k": 100}])

    assert _ids(batch.results[0]) == {shot.id for shot in probe.shots() if shot.event == event}


def _ids(reply):
    return {hit.shot_id for hit in reply.hits}
