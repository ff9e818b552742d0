"""In a library large enough to descend, with a segment that is partly out of date."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.ids import format_id
from catalog.vocabulary import Space
from indexer.concepts.encoder import DIMENSIONS
from ops.bench.generated_videos import add_generated, certain_labels, generated_video
from retrieval import ranking
from service.library import Library
from service.store.hierarchy import load_hierarchy
from service.store.runs import save_labels
from service.store.transactions import changing_content
from service.store.videos import delete_video, find_video
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.clinic import Clinic
from tests.support.databases import scratch_database
from tests.support.servers import Server

POLICY = """
roles: [student]
rules:
  - {allow: all, roles: [student]}
  - {deny: {concept: medicine/surgery}, roles: [student]}
"""
_RANDOM = np.random.default_rng(0)
THEMES = _RANDOM.normal(size=(12, DIMENSIONS))
VECTORS = THEMES[np.arange(450) % len(THEMES)] + _RANDOM.normal(size=(450, DIMENSIONS))


def add(library, name, concept, shots=None):
    """Every video is nearly a copy of every other, so hidden shots are among the nearest."""
    noise = np.random.default_rng(list(name.encode())).normal(size=VECTORS.shape)
    vectors = unit_rows(VECTORS + 0.1 * noise)[:shots].astype(np.float32)
    labels = _labels(library, concept, len(vectors))
    return add_generated(library, name, generated_video(vectors), labels)


def refile(library, video_id, concept):
    with changing_content(library.engine) as connection:
        video = find_video(connection, video_id)
        labels = _labels(library, concept, video.shot_count)
        save_labels(connection, video.run_id, load_hierarchy(connection), labels)


def watch_descents(monkeypatch):
    """The nodes that each search of a tree really visits from now on."""
    visited, search, search_each = [], ranking.search, ranking.search_each

    def watched(*arguments, **options):
        found = search(*arguments, **options)
        visited.append(found.nodes_visited)
        return found

    def each_watched(*arguments, **options):
        rows, scores, work = search_each(*arguments, **options)
        visited.extend(work[:, 0].tolist())
        return rows, scores, work

    monkeypatch.setattr(ranking, "search", watched)
    monkeypatch.setattr(ranking, "search_each", each_watched)
    return visited


def grow(library, concept, videos):
    for number in range(videos):
        add(library, f"{concept} {number}".replace("/", " "), concept)
    library.live.index.rebuild_soon()
    library.live.index.wait()


@pytest.mark.parametrize(("videos", "is_descended"), [(3, False), (5, True)])
def test_the_reported_work_does_not_tell_of_hidden_videos(
    library, server, tmp_path, monkeypatch, videos, is_descended
):
    Clinic(library, tmp_path)
    grow(library, "sport", videos)
    server.apply(POLICY)
    student = server.user("ann", "student")
    shots = [hit.shot_id for hit in student.search(video="sport 0", k=6)]
    questions = [{"shot_id": shot, "space": space} for shot in shots for space in Space]
    questions += [{"shot_ids": shots[:2]}, {"shot_id": shots[0], "group_by": "video"}]
    requests = [
        SearchRequest(**question, **effort)
        for question in questions
        for effort in ({}, {"width": 0.01}, {"exact": True})
    ]
    before = [student.library.Search(request) for request in requests]

    grow(library, "medicine/surgery", 3)
    descents = watch_descents(monkeypatch)
    for request, old in zip(requests, before, strict=True):
        new, is_scan = student.library.Search(request), request.exact or not is_descended
        assert (new.nodes_visited, new.shots_compared) == (0, old.shots_compared)
        assert new == old or not is_scan
        if not (request.shot_ids or request.group_by):
            assert new.shots_compared == (videos * len(VECTORS) if is_scan else 0)
    assert any(descents) == is_descended

    descents.clear()
    reply = server.admin.library.Search(requests[0])
    assert reply.nodes_visited == sum(descents) > 0
    assert 0 < reply.shots_compared < (videos + 3) * len(VECTORS)


def test_hidden_shots_are_no_hits_and_move_no_exact_result(
    postgres, library, server, tmp_path, monkeypatch
):
    Clinic(library, tmp_path)
    ids = {name: add(library, name, "sport") for name in ("open", "closed later", "deleted")}
    ids |= {name: add(library, name, "medicine/surgery") for name in ("closed", "opened later")}
    add(library, "denied by name", "sport")
    library.live.index.rebuild_soon()
    library.live.index.wait()
    monkeypatch.setattr("service.store.merger.Merger.wake", lambda _: None)
    server.apply(POLICY + "  - {deny: {video: denied by name}, roles: [student]}")
    student = server.user("ann", "student")
    assert len(student.videos()) == 3

    ids["recent"] = add(library, "recent", "sport", 40)
    add(library, "recent and closed", "medicine/surgery", 40)
    refile(library, ids["closed later"], "medicine/surgery")
    refile(library, ids["opened later"], "medicine/scan")
    with changing_content(library.engine) as connection:
        delete_video(connection, ids["deleted"])

    examples = [hit.shot_id for hit in student.search(video="open", k=15)]
    descents = watch_descents(monkeypatch)
    monkeypatch.setattr(ranking, "FEWEST_BRANCHED", 0)  # or so few permitted shots are scanned
    permitted = {format_id(ids[name]) for name in ("open", "opened later", "recent")}
    for space in Space:
        for example in examples:
            reply = student.library.Search(SearchRequest(shot_id=example, space=space, k=20))
            assert len(reply.hits) == 20
            assert {hit.video_id for hit in reply.hits} <= permitted
            assert any(descents) or space is not Space.SEMANTIC
            descents.clear()

    settings = replace(library.settings, data=tmp_path / "twin")
    with (
        scratch_database(postgres) as engine,
        closing(Library(engine, settings, library.models.served())) as twin,
        Server(twin) as twin_server,
    ):
        Clinic(twin, tmp_path)
        add(twin, "open", "sport")
        add(twin, "opened later", "medicine/scan")
        add(twin, "recent", "sport", 40)
        twin_server.apply(POLICY)
        twin_student = twin_server.user("ann", "student")

        assert twin_student.browse() == student.browse()
        for space in Space:
            for example in examples[:5]:
                request = SearchRequest(shot_id=example, space=space, k=30, exact=True)
                for _page in range(2):
                    reply = student.library.Search(request)
                    assert twin_student.library.Search(request) == reply
                    request.page_token = reply.next_page_token


def _labels(library, concept, count):
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    return certain_labels(hierarchy, np.full(count, hierarchy.position(concept)))
