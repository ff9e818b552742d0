import pytest

from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.searches import add_alike, ask, paged, places
from tests.support.servers import fails_with


@pytest.fixture(scope="module")
def tennis(encoder):
    return encoder.embed_text("tennis")


@pytest.fixture
def filled(library, server, tennis):
    add_alike(library, "seen.mp4", tennis, [0, 0.5, 0.3])
    add_alike(library, "filed.mp4", tennis, [0, 0], ["food", "sport/tennis"])
    add_alike(library, "said.mp4", tennis, [0, 0, 0.3], said={0: "golf", 1: "Ténnis!", 2: "tennis"})
    add_alike(library, "named.mp4", tennis, [0])
    server.admin.metadata.SetMetadata(SetMetadataRequest(video="named.mp4", title="Tennis final"))


def reasons(reply):
    found = ([(reason.kind, reason.text) for reason in match.reasons] for match in reply.matches)
    return dict(zip(places(reply.hits), found, strict=True))


def test_one_text_finds_pictures_words_titles_and_concepts_and_says_which(server, filled):
    reply = ask(server.admin, text="tennis", counts=True)

    assert [(place, [kind for kind, _ in why]) for place, why in reasons(reply).items()] == [
        (("seen", 1), ["picture"]),
        (("said", 2), ["words", "picture"]),
        (("seen", 2), ["picture"]),
        (("said", 1), ["words"]),
        (("named", 0), ["title"]),
        (("filed", 1), ["concept"]),
    ]
    assert "Ténnis" in reasons(reply)["said", 1][0][1]
    assert reasons(reply)["named", 0] == [("title", "Tennis final")]
    assert reasons(reply)["filed", 1] == [("concept", "sport/tennis")]
    assert [m.moment for m in reply.matches if m.HasField("moment")] == [9, 5]
    said = next(reason for reason in reply.matches[1].reasons if reason.kind == "words")
    marked = [said.text[mark.start : mark.end].lower() for mark in said.marks]
    assert (said.track_kind, marked) == ("subtitle", ["tennis"])
    assert (reply.counts.shots, reply.counts.concepts["sport"]) == (6, 1)
    assert places(ask(server.admin, text="tennis", fields=["title"]).hits) == [("named", 0)]
    quoted = ask(server.admin, text='"tennis"').hits
    assert sorted(places(quoted)) == [("named", 0), ("said", 1), ("said", 2)]
    assert not ask(server.admin, text='"final tennis"').hits
    assert places(ask(server.admin, text="named", fields=["title"]).hits) == []
    assert places(ask(server.admin, text="the filed", fields=["title"], k=1).hits) == [("filed", 0)]


def test_nothing_matches_unless_the_search_is_loose(server, library, tennis):
    add_alike(library, "other.mp4", tennis, [0, -0.2, 0])

    strict, loose = (ask(server.admin, text="tennis", loose=flag) for flag in (False, True))

    assert (list(strict.hits), strict.next_page_token) == ([], "")
    assert places(loose.hits)[2] == ("other", 1)
    assert not any(match.reasons for match in loose.matches)


def test_words_count_only_at_preview_and_a_hidden_title_not_at_all(server, filled):
    server.apply("""
        roles: {finder: {}}
        rules:
          - {allow: all, roles: [finder], level: find}
          - {deny: {video: named.mp4}, roles: [finder]}
    """)

    reply = ask(server.user("ann", "finder"), text="tennis")

    assert {place: [kind for kind, _ in why] for place, why in reasons(reply).items()} == {
        ("seen", 1): ["picture"],
        ("seen", 2): ["picture"],
        ("said", 2): ["picture"],
        ("filed", 1): ["concept"],
    }


def test_a_wrong_mark_brings_in_no_new_hits(server, filled):
    first, *rest = ask(server.admin, text="tennis").hits

    again = ask(server.admin, text="tennis", wrong=[first.shot_id]).hits

    assert sorted(places(again)) == sorted(places(rest))


def test_pages_of_a_fused_ranking_hold_each_match_once(server, library, tennis):
    cosines = [0.4 * (row % 50 == 0) for row in range(2400)]
    concepts = ["sport/tennis" if row % 75 == 0 else "food" for row in range(2400)]
    said = dict.fromkeys(range(0, 2400, 120), "tennis")
    add_alike(library, "long.mp4", tennis, [c or -0.2 for c in cosines], concepts, said)

    rows = [row for _, row in places(paged(server.admin, text="tennis", k=25))]

    assert sorted(rows) == [row for row in range(2400) if not all((row % 50, row % 75, row % 120))]


def test_any_text_is_answered_or_refused_with_its_cause(server, filled):
    for text in ("'", '" & | ! :*', "tennis'; DROP TABLE videos; --", "\\", "a\0b", "網球"):
        assert not ask(server.admin, text=text, fields=["words", "title", "concept"]).hits
    for text in ("", "  ", "x" * 1001):
        with fails_with("INVALID_ARGUMENT", "from 1 to 1000 characters"):
            ask(server.admin, text=text)
    with fails_with("INVALID_ARGUMENT", "Use one of: picture, concept, words, meaning, title"):
        ask(server.admin, text="tennis", fields=["sound"])


def test_a_text_is_embedded_once_for_each_user(server, filled, encoder, monkeypatch):
    embedded, embed = [], type(encoder).embed_text
    ask(server.admin, text="tennis")
    monkeypatch.setattr(
        type(encoder), "embed_text", lambda self, text: embedded.append(text) or embed(self, text)
    )

    first = ask(server.admin, text="tennis court", k=1)
    ask(server.admin, text="tennis court", page_token=first.next_page_token, counts=True)
    assert embedded == ["tennis court"]
    assert ask(server.user("other", "admin"), text="tennis court", k=1).hits == first.hits
    assert embedded == ["tennis court"] * 2
