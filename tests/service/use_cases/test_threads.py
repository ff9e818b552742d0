import gc
import weakref
from datetime import UTC, datetime

import numpy as np
import pytest
from sqlalchemy import insert, select

from catalog.schema.concepts import concepts, detectors
from service.api.caller import Caller, Claim
from service.store.hierarchy import detector_qualities
from service.store.transactions import changing_content
from service.store.videos import update_video
from shotbase.v1 import threads_pb2 as pb
from tests.support.servers import add_filed, fails_with
from tests.support.words import store_words

MIXED = ["sport", "food", "nature"] * 6
POLICY = """
roles: {student: {}}
rules:
  - {allow: all, roles: [student]}
  - {deny: {concept: food}, roles: [student], level: %s}
"""


def added(server, name, filed, **metadata):
    """The ids of its shots."""
    add_filed(server.library, name, filed)
    [video] = (video for video in server.admin.videos() if video.name == name)
    with changing_content(server.library.engine) as connection:
        update_video(connection, int(video.video_id, 16), **metadata)
    return ids(server.admin.video(name).outline.shots)


def say(server, name, texts):
    lines = [(4 * shot + 1, 4 * shot + 3, text) for shot, text in texts.items()]
    store_words(server.library, int(server.admin.video(name).video.video_id, 16), lines)


def ids(shots):
    return [shot.shot_id for shot in shots]


def thread(client, shot, kind=""):
    request = pb.GetThreadRequest(shot_id=shot, kind=kind, reach=1000)
    return ids(client.threads.GetThread(request).shots)


def configure(client, **changes):
    return client.threads.ConfigureThreads(pb.ConfigureThreadsRequest(changes=changes)).settings


def aired(day):
    return datetime(2020, 5, day, tzinfo=UTC)


def test_a_library_of_one_shot_has_threads_and_new_videos_join_them(server):
    [only] = added(server, "one.mp4", ["sport"])
    for kind in ("", "semantic", "visual", "time"):
        assert thread(server.admin, only, kind) == [only]
    assert thread(server.admin, only, "words") == []

    more = added(server, "two.mp4", MIXED)

    assert set(thread(server.admin, only)) == {only, *more[::3]}
    assert thread(server.admin, only, "time") == [only, *more]


def test_each_channel_has_a_time_thread_and_air_time_orders_across_them(server):
    unaired = added(server, "a.mp4", ["sport"], channel="One")
    late = added(server, "b.mp4", ["sport"] * 2, channel="One", air_time=aired(3))
    early = added(server, "c.mp4", ["sport"] * 2, channel="ONE", air_time=aired(1))
    between = added(server, "d.mp4", ["sport"] * 2, channel="Two", air_time=aired(2))

    configure(server.admin, order="air-time")

    assert thread(server.admin, late[0], "time") == early + late + unaired
    assert thread(server.admin, between[0], "time") == between
    assert thread(server.admin, late[0]) == early + between + late + unaired


@pytest.mark.parametrize("kind", ["semantic", "visual"])
def test_a_neighbourhood_is_stretches_of_threads_that_close_up(server, kind):
    shots = added(server, "a.mp4", MIXED * 2)
    server.apply(POLICY % "find")
    student, permitted = server.user("ann", "student"), [s for s in shots if s not in shots[1::3]]
    request = pb.GetNeighbourhoodRequest(shot_id=permitted[1], kind=kind, across=2, down=2)

    reply = student.threads.GetNeighbourhood(request)

    assert (ids(column.shot for column in reply.columns), reply.centre) == (permitted[:4], 1)
    for column in reply.columns:
        whole = thread(student, column.shot.shot_id, kind)
        at = whole.index(column.shot.shot_id)
        assert set(whole) <= set(permitted)
        assert (ids(column.before), ids(column.after)) == (whole[:at][-2:], whole[at + 1 :][:2])


def test_word_threads_use_only_words_that_may_be_previewed(server):
    shots = added(server, "a.mp4", MIXED[:6])
    server.apply(POLICY % "preview")
    student = server.user("ann", "student")
    assert thread(student, shots[0], "words") == []

    say(server, "a.mp4", {0: "a secret", 1: "Secrets!", 2: "late goal", 3: "goals", 5: "silence"})

    assert set(thread(server.admin, shots[0], "words")) == set(shots[:2])
    assert set(thread(student, shots[2], "words")) == set(shots[2:4])
    assert [thread(student, shots[shot], "words") for shot in (0, 1, 5)] == [[]] * 3


def test_word_threads_gather_shots_on_one_topic(server):
    shots = added(server, "a.mp4", ["sport"] * 18)
    topics = ["the surgeon sutures", "the striker scores", "the cook stirs"]
    say(server, "a.mp4", {shot: topics[shot % 3] for shot in range(18)})

    assert set(thread(server.admin, shots[1], "words")) == set(shots[1::3])


def test_a_walk_keeps_to_the_word_thread_on_which_it_began(server):
    shots = added(server, "a.mp4", ["sport", "sport", "sport", "food"])
    say(server, "a.mp4", {0: "goal", 1: "goal, save", 2: "save", 3: "save"})
    server.apply(POLICY % "find")
    student = server.user("ann", "student")

    def column(along):
        request = pb.GetNeighbourhoodRequest(shot_id=shots[1], kind="words", across=0, along=along)
        [found] = student.threads.GetNeighbourhood(request).columns
        return set(ids([*found.before, *found.after]))

    assert column(shots[0]) == {shots[0]}
    assert column("") == column(shots[3]) == {shots[0], shots[2]}


def test_a_common_word_is_read_in_few_videos_and_a_rare_one_in_all(server, monkeypatch):
    monkeypatch.setattr("service.use_cases.viewing.word_threads._FIRST_VIDEOS", 1)
    monkeypatch.setattr("service.use_cases.viewing.word_threads._ENOUGH_SHOTS", 5)
    server.apply(POLICY % "find")
    student = server.user("ann", "student")
    videos = [added(server, f"{name}.mp4", ["sport"] * 6) for name in "abc"]
    for name in "abc":
        say(server, f"{name}.mp4", dict.fromkeys(range(6), "the") | {0: "the suture"})

    def seen():
        return [thread(student, shot, "words") for shots in videos for shot in shots[:2]]

    before = seen()
    assert {*before[0]} == {shots[0] for shots in videos}
    assert {len(common) for common in before[1::2]} == {6, 7}

    for name in "def":
        added(server, f"{name}.mp4", ["food"] * 6)
        say(server, f"{name}.mp4", dict.fromkeys(range(6), "the suture"))
    assert seen() == before


def test_a_hidden_video_moves_no_thread(server):
    shots = added(server, "a.mp4", ["sport", "nature"] * 20)
    say(server, "a.mp4", {shot: f"w{shot % 7} x{shot % 5}" for shot in range(40)})
    server.apply(POLICY % "find")
    student = server.user("ann", "student")

    def seen():
        threads = []
        for settings in ({"distance": "cosine", "most_shots": 0}, {"most_shots": 25}):
            configure(server.admin, **settings)
            kinds = ("semantic", "visual", "words", "time")
            threads += [thread(student, shot, kind) for shot in shots[::5] for kind in kinds]
        return threads

    before = seen()
    added(server, "0.mp4", ["food"] * 60)
    say(server, "0.mp4", {shot: f"w{shot % 2} x1" for shot in range(60)})

    assert seen() == before


def test_computational_pruning_shares_the_limit_between_concepts(server):
    shots = added(server, "a.mp4", ["sport"] * 8 + ["food"] * 2)

    configure(server.admin, most_shots=4)

    threaded = [bool(thread(server.admin, shot)) for shot in shots]
    assert (sum(threaded[:8]), sum(threaded[8:])) == (2, 2)
    assert thread(server.admin, shots[0], "time") == shots


def test_settings_are_kept_checked_and_for_admins(server):
    [shot] = added(server, "a.mp4", ["sport"])
    configure(server.admin, distance="Euclidean", threshold=0.5)
    now = configure(server.admin, clustering="single link")

    assert (now.distance, now.threshold, now.clustering) == ("euclidean", 0.5, "single_link")
    for wrong in ({"order": "x"}, {"longest": 1}, {"threshold": float("nan")}):
        with fails_with("INVALID_ARGUMENT", *wrong):
            configure(server.admin, distance="cosine", **wrong)
    assert configure(server.admin) == now
    with fails_with("PERMISSION_DENIED"):
        configure(server.user("ann"))
    with fails_with("INVALID_ARGUMENT", "Use one of: semantic"):
        thread(server.admin, shot, "sound")
    with fails_with("INVALID_ARGUMENT", "down is 20 at most"):
        server.admin.threads.GetNeighbourhood(pb.GetNeighbourhoodRequest(shot_id=shot, down=21))


def test_euclidean_weights_are_the_served_detectors_qualities(library):
    add_filed(library, "a.mp4", ["sport"])
    contents = Caller(library, Claim("", is_owner=True)).scope.contents
    empty = {"dimensions": 1, "descriptions": b"", "examples": b"", "pulls": b""}
    with library.engine.begin() as connection:
        for path, model in (("sport", library.models.served().name), ("food", "another")):
            concept = connection.scalar(select(concepts.c.id).filter_by(path=path))
            row = {"concept_id": concept, "model": model, "quality": 0.5, **empty}
            connection.execute(insert(detectors), row)
        weights = detector_qualities(connection, contents.hierarchy)

    assert np.flatnonzero(weights != 1).tolist() == [contents.hierarchy.position("sport")]


def test_threads_do_not_keep_an_old_state_of_the_library_alive(server):
    [shot] = added(server, "a.mp4", ["sport"])
    for kind in ("semantic", "visual", "words", "time"):
        thread(server.admin, shot, kind)
    old = weakref.ref(Caller(server.library, Claim("", is_owner=True)).scope.contents)

    added(server, "b.mp4", ["sport"])
    gc.collect()

    assert old() is None
