import pytest

from service.store.playlists import load_playlist
from service.use_cases.sharing import playlists
from tests.service.use_cases.sharing.conftest import POLICY
from tests.support.wire import Refusal, outcome

NO_SURGERY = "  - {deny: {concept: medicine/surgery}, users: [lee]}\n"


def clip(lecture, start=None, end=None, note=""):
    return {"clip": {"video": lecture.id, "start": start, "end": end}, "note": note}


def told(playlist):
    return [(c.note, [(span.start, span.end) for span in c.spans]) for c in playlist.clips]


def get(call, playlist):
    return call("Playlists.GetPlaylist", playlist=playlist).playlist


@pytest.fixture
def week(calls, lecture):
    ranges = [(6.5, 7.25, "animals"), (2.5, 3.5, "scalpel"), (1, 5, "both")]
    clips = [clip(lecture, *one) for one in ranges]
    create = {"title": "Week 1", "roles": ["student"], "clips": clips}
    return calls["lee"]("Playlists.CreatePlaylist", **create).playlist


def test_each_viewer_gets_their_own_part_and_no_note_on_a_clip_with_a_gap(calls, week):
    whole = [("animals", [(6.5, 7.25)]), ("scalpel", [(2.5, 3.5)]), ("both", [(1, 5)])]
    assert told(week) == told(get(calls["rex"], week.playlist_id)) == whole

    seen = get(calls["sam"], week.playlist_id)
    assert told(seen) == [whole[0], ("", [(1, 2), (4, 5)])]
    assert (seen.clip_count, seen.duration, seen.roles) == (2, 2.75, [])
    assert outcome(get, calls["pia"], week.playlist_id) == "NOT_FOUND"


def test_an_edit_spares_the_clips_that_are_hidden_from_the_owner(server, calls, week, lecture):
    first, hidden, last = (one.clip_id for one in week.clips)
    server.apply(POLICY + NO_SURGERY)

    def edit(**changes):
        return calls["lee"]("Playlists.EditPlaylist", playlist="Week 1", **changes).playlist

    assert outcome(edit, remove=[hidden]) == "NOT_FOUND"
    changes = [{"clip_id": first, "end": 7}, {"clip_id": last, "note": "kept whole"}]
    edited = edit(order=[last, first], change=changes, add=[clip(lecture, 3, 99)], roles={})
    assert told(edited)[0] == ("kept whole", [(1, 2), (4, 5)])

    server.apply(POLICY)
    assert told(get(calls["lee"], "Week 1")) == [
        ("kept whole", [(1, 5)]),
        ("scalpel", [(2.5, 3.5)]),
        ("animals", [(6.5, 7)]),
        ("", [(4, 24)]),
    ]
    assert outcome(get, calls["rex"], week.playlist_id) == "NOT_FOUND"


def test_only_its_owner_edits_a_playlist_and_an_admin_may_delete_it(calls, week):
    def outcomes(name):
        ask = {"playlist": week.playlist_id}
        return [outcome(calls[user], name, **ask) for user in ("pia", "sam", "root")]

    denied = "PERMISSION_DENIED"
    assert outcomes("Playlists.EditPlaylist") == ["NOT_FOUND", denied, denied]
    assert outcomes("Playlists.DeletePlaylist") == ["NOT_FOUND", denied, "OK"]
    entries = calls["root"]("Admin.ListAudit", action="playlist").entries
    assert [entry.action for entry in entries] == ["playlist.delete", "playlist.create"]


def test_pages_pass_over_playlists_that_are_not_for_the_viewer(calls, lecture, monkeypatch):
    monkeypatch.setattr("service.store.playlists._READ_AT_ONCE", 2)
    for title, start in zip("abcdefg", [0, 2, 2, 2, 0, 0, 2], strict=True):
        clips = [clip(lecture, start, start + 1)]
        calls["lee"]("Playlists.CreatePlaylist", title=title, roles=["student"], clips=clips)

    first = calls["sam"]("Playlists.ListPlaylists", page_size=2)
    second = calls["sam"]("Playlists.ListPlaylists", page_token=first.next_page_token)

    assert [[p.title for p in page.playlists] for page in (first, second)] == [["a", "e"], ["f"]]
    assert not second.next_page_token
    assert len(calls["root"]("Playlists.ListPlaylists", everyones=True).playlists) == 7
    assert outcome(calls["lee"], "Playlists.ListPlaylists", everyones=True) == "PERMISSION_DENIED"


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(calls, lecture, monkeypatch):
    monkeypatch.setattr(playlists, "MAX_PLAYLISTS", 2)
    sam = calls["sam"]
    made = sam("Playlists.CreatePlaylist", title="Mine", clips=[clip(lecture, 0, 1)]).playlist
    sam("Playlists.CreatePlaylist", title="Other", roles=["student"])
    only = made.clips[0].clip_id

    for changes, cause in [
        ({"title": " "}, "needs a title"),
        ({"title": "x" * 201}, "200 characters at most"),
        ({"title": "a\0"}, "NUL"),
        ({"title": "Other"}, "already have"),
        ({"roles": {"names": ["lecturer"]}}, 'called "lecturer"'),
        ({"add": [clip(lecture, 2, 4)]}, "nothing to show"),
        ({"add": [clip(lecture, float("nan"))]}, "not a range"),
        ({"add": [{"clip": {"video": lecture.id, "skim_level": 2}}]}, "skim"),
        ({"add": [clip(lecture)] * 500}, "500 clips at most"),
        ({"change": [{"clip_id": only, "start": 3}]}, "not a range"),
        ({"order": [only, only]}, "twice"),
    ]:
        with pytest.raises(Refusal, match=cause):
            sam("Playlists.EditPlaylist", playlist="Mine", **{"title": "Renamed"} | changes)
    with pytest.raises(Refusal, match="2 playlists at most"):
        sam("Playlists.CreatePlaylist", title="Third")
    with pytest.raises(Refusal, match="page token"):
        sam("Playlists.ListPlaylists", page_token="x")
    assert get(sam, "Mine") == made


def test_clips_go_with_their_video_and_playlists_with_their_owner(calls, week, lecture):
    root = calls["root"]
    root("Curation.DeleteVideo", video=lecture.id)
    assert told(get(root, week.playlist_id)) == []

    root("Admin.RemoveUser", name="lee")
    assert outcome(get, root, week.playlist_id) == "NOT_FOUND"


def test_clips_and_links_end_with_a_video_whose_collection_is_remembered(
    library, calls, lecture, week
):
    calls["root"]("Metadata.SetMetadata", video=lecture.id, collection="Anatomy")
    calls["lee"]("Links.CreateLink", clip={"video": lecture.id})

    calls["root"]("Curation.DeleteVideo", video=lecture.id)

    assert not calls["root"]("Links.ListLinks").links
    with library.engine.connect() as connection:
        assert not load_playlist(connection, int(week.playlist_id, 16)).clips


def test_a_note_is_withheld_where_a_mask_touches_its_clip(server, calls, week, lecture):
    muted = f"{{mask: {{video: '{lecture.id}', start: 7, end: 8}}, what: [sound], users: [rex]}}"
    server.apply(f"{POLICY}  - {muted}\n")

    notes = [clip.note for clip in get(calls["rex"], week.playlist_id).clips]
    assert notes == ["", "scalpel", "both"]
