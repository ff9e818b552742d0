"""Users' first requests at a large institution, and the memory that their views take.

Users, tokens and the policy are in PostgreSQL, and requests go through gRPC. The shots are made in
memory, with short vectors, since storing a million takes far longer than all the rest.
"""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, insert

from acl.policy import Effect, Policy, Principal, Role, Rule, Target
from acl.policy_store import save_policy
from acl.tokens import issue_token
from acl.view import compile_view
from benchmarks.views import SHOT_SECONDS, SHOTS_PER_VIDEO, synthetic_shots
from catalog.arrays import Floats, Ints, unit_rows
from catalog.hierarchy import Hierarchy
from catalog.hierarchy_file import default_hierarchy
from catalog.ids import format_id
from catalog.revision import bump_revision
from catalog.schema.access import users as users_table
from catalog.videos import Metadata, Video, VideoFacts
from catalog.vocabulary import Event, Level, Space, Span
from indexer.merge_policy import Holding
from indexer.segment import Segment
from indexer.tree.build import build_tree
from ops.bench import Row
from ops.bench.scratch_library import scratch_library
from ops.bench.server_process import proportional_bytes
from ops.listeners import Listening, serving_grpc
from retrieval.contents import Contents
from service.library import Library
from service.store.live_index import LiveIndex
from service.store.segments import dimensions
from service.use_cases.models import DEFAULT_MODEL
from shotbase import Client
from shotbase.v1.auth_pb2 import WhoAmIRequest
from shotbase.v1.collections_pb2 import ListCollectionsRequest
from shotbase.v1.library_pb2 import BrowseRequest, ListVideosRequest

_DIMENSIONS = 16
_DEPARTMENTS = 40
_COURSES_TAKEN = 8


class Sizes(NamedTuple):
    shots: int = 1_000_000
    collections: int = 2000
    users: int = 20_000
    timed: int = 100  # users for each row


class _ShortContents(Contents):
    """Only its semantic vectors are indexed. The remainders of cut shots also ask for others."""

    def vectors(self, rows: Ints, space: Space) -> Floats:
        if space is Space.SEMANTIC:
            return super().vectors(rows, space)
        return np.ones((len(rows), dimensions(space, self.hierarchy)), np.float32)


class _FixedIndex(LiveIndex):
    def __init__(self, library: Library, contents: Contents) -> None:
        super().__init__(library.engine, library.settings.data / "index", lambda: None)
        self._fixed = contents

    def contents(self, _connection: Connection) -> Contents:
        return self._fixed


def first_request_rows(sizes: Sizes) -> Iterator[Row]:
    """Each request is by another user, whose mix of roles the server has not met."""
    random = np.random.default_rng(0)
    paths = [f"Department {n % _DEPARTMENTS}/Course {n}" for n in range(sizes.collections)]
    contents = _contents(random, default_hierarchy(), paths, sizes.shots)
    policy = _policy(contents, paths)
    requests = _requests(contents, policy)
    with scratch_library() as library, serving_grpc(library, Listening()) as address:
        library.live.index = _FixedIndex(library, contents)
        with library.engine.begin() as connection:
            save_policy(connection, policy)
            names = _add_users(connection, random, sizes)
            asking = names[: 1 + 2 * len(requests) * sizes.timed]
            tokens = [issue_token(connection, name, None).secret for name in asking]
        library.warm_up()
        with Client(address, token=tokens.pop()) as client:
            for request in requests.values():
                request(client)
        for is_changed in (False, True):
            for name, request in requests.items():
                times = []
                for _ in range(sizes.timed):
                    if is_changed:
                        with library.engine.begin() as connection:
                            bump_revision(connection)
                    times.append(_timed(address, tokens.pop(), request))
                wall, processor = 1000 * np.array(times).T
                yield {
                    "request": name,
                    "after_a_change_of_users": is_changed,
                    "median_ms": float(np.median(wall)),
                    "p99_ms": float(np.percentile(wall, 99)),
                    "processor_ms": float(np.median(processor)),
                    "memory_mb": proportional_bytes(os.getpid()) >> 20,
                }


def _requests(contents: Contents, policy: Policy) -> dict[str, Callable[[Client], object]]:
    student = Principal("", frozenset({"student"}))
    view = compile_view(contents.access(policy), student, datetime.now(UTC))
    example = format_id(int(contents.shots.id[view.allows(Level.FIND)][-1]))
    return {
        "WhoAmI": lambda client: client.auth.WhoAmI(WhoAmIRequest()),
        "ListVideos": lambda client: client.library.ListVideos(ListVideosRequest(page_size=60)),
        "ListCollections": lambda c: c.collections.ListCollections(ListCollectionsRequest()),
        "Search": lambda client: client.search(shot=example),
        "Browse": lambda client: client.library.Browse(BrowseRequest()),
    }


def _timed(address: str, token: str, request: Callable[[Client], object]) -> tuple[float, float]:
    """With the making of the connection, and the client's own work."""
    with Client(address, token=token) as client:
        wall, processor = time.perf_counter(), time.process_time()
        request(client)
        return time.perf_counter() - wall, time.process_time() - processor


def _contents(
    random: np.random.Generator, hierarchy: Hierarchy, paths: list[str], count: int
) -> Contents:
    shots = synthetic_shots(random, hierarchy, count - count % SHOTS_PER_VIDEO)
    shots = replace(shots, video=shots.video + 1)
    facts = VideoFacts(SHOTS_PER_VIDEO * SHOT_SECONDS, 640, 360, has_sound=False, damage=None)
    blank = Video(0, "", "", facts, Metadata(), False, 0, 0, SHOTS_PER_VIDEO, DEFAULT_MODEL)
    videos = {
        n: replace(blank, id=n, name=f"{n}.mp4", metadata=Metadata("", paths[n % len(paths)]))
        for n in range(1, len(shots) // SHOTS_PER_VIDEO + 1)
    }
    vectors = unit_rows(random.standard_normal((len(shots), _DIMENSIONS), np.float32))
    tree, no_regions = (
        build_tree(
            Space.SEMANTIC,
            vectors[:stop],
            shots.concept[:stop],
            shots.event[:stop],
            hierarchy.parents,
        )
        for stop in (None, 0)
    )
    scores = np.broadcast_to(
        random.random(len(shots)).astype(np.float16), (len(hierarchy), len(shots))
    )
    trees, stamps = dict.fromkeys(Space, tree), dict.fromkeys(videos, 0)
    segment = Segment(stamps, shots, scores, trees, no_regions, np.empty(0, np.intp))
    return _ShortContents(hierarchy, videos, [Holding(segment, list(videos.values()))], {})


def _policy(contents: Contents, paths: list[str]) -> Policy:
    """Each course has its students and a lecturer, who has closed a range of one video."""
    students = ("student",)
    rules = [
        Rule(Effect.ALLOW, Target(collection="Department 0"), Level.PLAY, students),
        Rule(Effect.DENY, Target("medicine/surgery"), Level.FIND, students),
        Rule(Effect.DENY, Target(tag="blood"), Level.PREVIEW, students),
        Rule(Effect.DENY, Target(event=Event.CLINICAL_OPERATION), Level.EXPORT, students),
    ]
    roles = [Role("student")]
    one_of = {video.metadata.collection: video.id for video in contents.videos.values()}
    for number, path in enumerate(paths):
        course, lecturer = (f"course {number}",), (f"lecturer {number}",)
        roles += [Role(*course, students), Role(*lecturer)]
        rules += [
            Rule(Effect.ALLOW, Target(collection=path), Level.PLAY, course),
            Rule(Effect.MANAGE, Target(collection=path), Level.EXPORT, lecturer),
        ]
        if path in one_of:
            closed = Target(video=one_of[path], span=Span(12, 33), collection=path)
            rules.append(Rule(Effect.DENY, closed, Level.FIND, course, manager="a lecturer"))
    return Policy(tuple(roles), tuple(rules))


def _add_users(connection: Connection, random: np.random.Generator, sizes: Sizes) -> list[str]:
    """One in ten also lectures."""
    rows = []
    for number in range(sizes.users):
        first, *others = random.choice(sizes.collections, _COURSES_TAKEN, replace=False).tolist()
        roles = [
            f"{'course' if number % 10 else 'lecturer'} {first}",
            *(f"course {n}" for n in others),
        ]
        rows.append({"name": f"user {number}", "roles": roles, "password_hash": "none"})
    connection.execute(insert(users_table), rows)
    return [str(row["name"]) for row in rows]
