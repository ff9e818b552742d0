import csv
import io
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acl.audit import entry, record
from acl.identities import Identity, admit
from acl.users import remove_user
from acl.viewings import ViewingFilter, note_viewings, read_viewings
from catalog.ids import format_id
from migrations.upgrade import known_schemas, migrate
from service.store.videos import note_name
from shotbase.client import pages
from shotbase.v1 import viewings_pb2 as pb
from shotbase.v1.admin_pb2 import ListAuditRequest, PruneAuditRequest, RemoveUserRequest
from shotbase.v1.collections_pb2 import AddCollectionRequest
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.databases import scratch_database
from tests.support.servers import add_filed, fails_with

THEN = datetime(2020, 1, 1, tzinfo=UTC)


def served(user, video, minute, *spans, **more):
    action = "media.export" if "format" in more else "media.segment"
    made = entry(user, action, "192.0.2.1", video=video, spans=spans, **more)
    return made._replace(time=THEN + timedelta(minutes=minute))


def sittings(connection):
    found = read_viewings(connection, ViewingFilter(), 1000)
    return sorted((v.actor, v.video_id, v.began, v.ended, v.format, v.spans) for v in found)


def expected_sittings(events):
    """From (minute, user, video, second), one second at a time."""
    for key in {event[1:3] for event in events}:
        own = sorted(event for event in events if event[1:3] == key)
        cuts = [n for n, (a, b) in enumerate(pairwise(own), 1) if b[0] - a[0] > 30]
        for first, end in pairwise([0, *cuts, len(own)]):
            seen = {event[3] for event in own[first:end]}
            starts = sorted(s for s in seen if s - 1 not in seen)
            ends = sorted(s + 1 for s in seen if s + 1 not in seen)
            period = (THEN + timedelta(minutes=own[n][0]) for n in (first, end - 1))
            yield *key, *period, "", list(zip(starts, ends, strict=True))


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.integers(0, 150), st.sampled_from("ab"), st.integers(1, 2), st.integers(0, 6)),
        max_size=25,
    ),
    st.integers(1, 25),
)
def test_segments_join_into_sittings_however_they_are_batched(database, events, batch):
    entries = [served(u, format_id(v), minute, (s, s + 1)) for minute, u, v, s in sorted(events)]
    with database.connect() as connection:
        for first in range(0, len(entries), batch):
            note_viewings(connection, entries[first : first + batch])

        assert sittings(connection) == sorted(expected_sittings(events))


def test_a_viewing_keeps_its_viewers_name_when_another_gets_the_account_name(database):
    with database.connect() as connection:
        for day, person in enumerate(["Sam Reyes", "Sam Okafor"]):
            admit(
                connection,
                Identity("https://id.example", person, "sam", person, None, datetime.now(UTC)),
                "",
            )
            note_viewings(connection, [served("sam", format_id(1), day * 1440, (0, 1))])
            remove_user(connection, "sam")

        found = read_viewings(connection, ViewingFilter(actor="sam"), 9)
    assert [viewing.full_name for viewing in found] == ["Sam Okafor", "Sam Reyes"]


def test_an_upgrade_finds_the_viewings_that_a_release_logged(postgres):
    events = [(0, "a", 1, 0), (30, "a", 1, 1), (61, "a", 1, 1), (61, "a", 1, 5), (9, "b", 1, 3)]
    entries = [served(u, format_id(v), minute, (s, s + 1)) for minute, u, v, s in events]
    entries.append(served("c", "7fffffffffffffff", 0, (0, 0.8), (2, 4), format="mp4"))
    entries.append(entry("c", "media.export", video=format_id(1), format="csv"))
    entries.append(entry("c", "search", text="\0"))
    with scratch_database(postgres, template="template0") as engine, engine.begin() as connection:
        migrate(connection, "0002")
        record(connection, *entries)

        migrate(connection, known_schemas()[-1])

        export = ("c", 2**63 - 1, THEN, THEN, "mp4", [(0, 0.8), (2, 4)])
        assert sittings(connection) == sorted([*expected_sittings(events), export])


@pytest.fixture
def ward(server, admin):
    """The id of a video that two students, a guest and an admin have been sent parts of."""
    add_filed(server.library, "Other.mp4", ["sport"])
    other, ward = (video.video_id for video in server.admin.videos())
    with server.library.engine.begin() as connection:
        note_name(connection, int(ward, 16), "ward.mp4")  # as mining does
    for made in (
        served("ann", ward, 0, (0, 2)),
        served("ann", ward, 1, (2, 4), (8, 10)),
        served("ann", other, 2, (0, 4)),
        served("=bob", ward, 60 * 24, (4, 8), format="mp4"),
        served("ann", ward, 60 * 48, (0, 1), link="abc"),
        served("root", ward, 60 * 72, (0, 1), **{"as": "ann"}),
        entry("ann", "media.export", video=ward, format="csv"),
    ):
        server.library.audit.add(made)
    return ward


def listed(server, **wanted):
    request = pb.ListViewingsRequest(page_size=2, **wanted)
    found = pages(server.admin.viewings.ListViewings, request)
    return [(v.user, v.video, v.seconds) for page in found for v in page.viewings]


def test_viewings_are_found_by_video_person_kind_and_period(server, ward):
    assert (
        listed(server, video="WARD.mp4")
        == listed(server, video=ward)
        == [
            ("root", "ward.mp4", 1),
            ("ann", "ward.mp4", 1),
            ("=bob", "ward.mp4", 4),
            ("ann", "ward.mp4", 6),
        ]
    )
    first_day = listed(server, user="ann", until=THEN + timedelta(1))
    assert first_day == [("ann", "Other.mp4", 4), ("ann", "ward.mp4", 6)]
    assert listed(server, kind="export") == [("=bob", "ward.mp4", 4)]
    assert listed(server, user="=bob", since=THEN + timedelta(2)) == []
    with fails_with("NOT_FOUND", "wart.mp4"):
        listed(server, video="wart.mp4")
    with fails_with("NOT_FOUND", 'Did you mean "root"'):
        listed(server, user="rot")
    with fails_with("NOT_FOUND"):
        listed(server, video="\0")


def test_viewings_outlive_their_video_and_user_until_they_are_pruned(server, admin, ward):
    server.user("ann", "student")
    admin.RemoveUser(RemoveUserRequest(name="ann"))
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=ward))
    assert len(listed(server, video="ward.mp4", user="ann")) == 2

    request = ListAuditRequest(containing="Ward.mp", action="media")
    assert [entry.video for entry in admin.ListAudit(request).entries] == ["ward.mp4"] * 6

    admin.PruneAudit(PruneAuditRequest(before=THEN + timedelta(days=2, hours=1)))
    assert listed(server) == [("root", "ward.mp4", 1)]


def test_the_spreadsheet_has_every_page_and_keeps_names_as_text(server, ward, monkeypatch):
    monkeypatch.setattr("service.api.handlers.messages.MAX_PAGE", 2)

    file = server.http("root", "admin").get("/viewings/list.csv", params={"video": "ward.mp4"})

    rows = csv.DictReader(io.StringIO(file.content.decode("utf-8-sig")))
    assert [(r["user"], r["kind"], r["ranges"], r["link"], r["as_user"]) for r in rows] == [
        ("root", "play", "0 to 1", "", "ann"),
        ("ann", "play", "0 to 1", "abc", ""),
        ("'=bob", "export", "4 to 8", "", ""),
        ("ann", "play", "0 to 4; 8 to 10", "", ""),
    ]


def totals(client, **wanted):
    found = client.viewings.ListViewingTotals(pb.ListViewingTotalsRequest(**wanted)).totals
    return {
        t.video: (t.viewers, t.plays, t.played_seconds, t.exports, t.through_links) for t in found
    }


def test_totals_count_viewers_plays_and_exports(server, ward):
    assert totals(server.admin) == {"Other.mp4": (1, 1, 4, 0, 0), "ward.mp4": (3, 3, 8, 1, 1)}
    second_day = totals(server.admin, since=THEN + timedelta(1), until=THEN + timedelta(2))
    assert second_day == {"Other.mp4": (0, 0, 0, 0, 0), "ward.mp4": (1, 0, 0, 1, 0)}


def test_a_manager_gets_totals_of_their_collection_without_what_is_hidden(server, ward):
    server.admin.collections.AddCollection(AddCollectionRequest(path="Wards"))
    server.admin.metadata.SetMetadata(SetMetadataRequest(video=ward, collection="Wards"))
    server.apply("""
        roles: {lecturer: {}}
        rules:
          - {allow: all, roles: [lecturer]}
          - {manage: {collection: Wards}, roles: [lecturer]}
          - {deny: {video: ward.mp4, start: 3, end: 9}, roles: [lecturer]}
    """)
    lecturer = server.user("lee", "lecturer")

    assert totals(lecturer) == {"ward.mp4": (2, 3, 6, 0, 1)}  # the export lay in the hidden part
    with fails_with("PERMISSION_DENIED"):
        lecturer.viewings.ListViewings(pb.ListViewingsRequest(video=ward))
