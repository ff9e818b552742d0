import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from catalog.schema.base import metadata
from catalog.words import Origin
from ops.cli.main import app
from ops.owner_socket import serving_owner
from service.store.transactions import changing_content
from service.store.videos import delete_video, update_video
from service.use_cases.mining.words import mine_words, words_are_due
from service.use_cases.sandbox import Work
from shotbase.v1 import editor_pb2 as pb
from shotbase.v1.admin_pb2 import ListAuditRequest
from shotbase.v1.speech_pb2 import SetLanguageRequest
from shotbase.v1.words_pb2 import GetChaptersRequest, GetTranscriptRequest
from tests.service.use_cases.words.test_transcripts import transcript
from tests.support.jobs import ingest
from tests.support.servers import add_filed, fails_with
from tests.support.videos import RED, write_shots
from tests.support.words import srt, store_words

POLICY = """
roles: [student, visitor, lecturer]
rules:
  - {manage: {collection: Ours}, roles: [lecturer]}
  - {allow: all, roles: [student, visitor], level: export}
  - {deny: {concept: medicine}, roles: [student]}
  - {mask: {video: a, start: 9, end: 10}, what: [sound], roles: [visitor]}
  - {mask: {video: a, start: 13, end: 14}, region: [0, 0, 0.5, 0.5], roles: [visitor]}
"""
OPEN, DENIED, MUTED = (1, 2, "the cystic duck"), (5, 6, "Vera has a duck"), (9, 10, "Okafor duck")
COVERED = (13, 14, "Ward seven")


def edit(client, *pairs, track="inside", video="a"):
    def fields(line):
        return line and dict(zip(("start", "end", "text"), line, strict=True))

    edits = [{"before": fields(before), "after": fields(after)} for before, after in pairs]
    client.editor.EditLines(pb.EditLinesRequest(video=video, track=track, edits=edits))


def replace(client, term, by, **options):
    return client.editor.ReplaceTerm(pb.ReplaceTermRequest(term=term, replacement=by, **options))


def chapters(client):
    found = client.words.GetChapters(GetChaptersRequest(video="a")).chapters
    return [(one.start, one.title) for one in found]


def edit_chapter(client, before, after):
    old, new = (one and {"start": one[0], "title": one[1]} for one in (before, after))
    client.editor.EditChapter(pb.EditChapterRequest(video="a", before=old, after=new))


@pytest.fixture
def lee(words):
    """Manages a video of 16 s, of which 4 to 8 is denied to students."""
    words.add("a", "oxoo", [OPEN, DENIED, MUTED], origin=Origin.INSIDE)
    video = words.scope().video("a").id
    store_words(words.library, video, [COVERED], origin=Origin.SLIDES)
    with changing_content(words.library.engine) as connection:
        update_video(connection, video, collection="Ours")
    words.server.apply(POLICY)
    return words.server.user("lee", "lecturer")


def test_an_edit_is_found_at_once_is_audited_and_may_be_sent_twice(words, lee):
    edits = (OPEN, (0.5, 2, "the <b>cystic</b>\nduct")), (None, (3, 3.5, "and the artery"))
    for _ in range(2):
        edit(lee, *edits)

    assert transcript(words.student)["inside"] == [edits[0][1], edits[1][1], MUTED]
    assert words.snippets("artery", "sam")
    assert not words.snippets('"cystic duck"')
    [entry] = words.server.admin.admin.ListAudit(ListAuditRequest(action="words.edit")).entries
    assert (entry.actor, "cystic duck" in str(entry), "artery" in str(entry)) == ("lee", True, True)
    with fails_with("PERMISSION_DENIED"):
        edit(words.student, (MUTED, None))
    for bad in (2, 1, "x"), (float("nan"), 1, "x"), (16, 17, "x"), (1, 2, " \0"), (1, 2, "x" * 401):
        with fails_with("INVALID_ARGUMENT", "a line"):
            edit(lee, (None, bad))


def test_editors_at_once_lose_nothing_and_one_of_a_stale_line_is_told(words):
    lines = [(at, at + 1, f"old {at}") for at in range(6)]
    words.add("a", "oo", lines, origin=Origin.INSIDE)
    store_words(words.library, words.scope().video("a").id, lines, name="first")
    store_words(words.library, words.scope().video("a").id, lines, name="second")
    admin = words.server.admin

    def correct(task):
        try:
            return edit(admin, (lines[task % 6], (*lines[task % 6][:2], f"new {task}")))
        except grpc.RpcError as error:
            return error.code().name

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(correct, range(12)))
    edit(admin, (lines[0], None), track="added/first")

    saved = {f"new {task}" for task, outcome in enumerate(outcomes) if outcome is None}
    assert {text for *_, text in transcript(admin)["inside"]} == saved
    assert outcomes.count("ABORTED") == len(saved) == 6
    assert list(transcript(admin)) == ["added/first", "added/second", "inside"]


def test_a_manager_takes_no_words_out_of_denied_muted_or_covered_time(words, lee):
    before = transcript(words.server.admin)
    for track, old, new in [
        ("inside", DENIED, (2.5, 3.5, "Vera has a duck, she says")),
        ("inside", DENIED, (9, 10, DENIED[2])),  # closed too, but to other people
        ("inside", DENIED, (7.9996, 8.9, DENIED[2])),  # it would be stored from 8 s
        ("inside", DENIED, None),
        ("inside", MUTED, (10, 11, MUTED[2])),
        ("inside", OPEN, (1, 2, MUTED[2].upper())),
        ("inside", None, (15, 16, COVERED[2])),
        ("slides", COVERED, (14, 15, COVERED[2])),
    ]:
        with fails_with("PERMISSION_DENIED", "only an admin"):
            edit(lee, (old, new), track=track)
    with fails_with("PERMISSION_DENIED", "only an admin"):
        lee.editor.RemoveTrack(pb.RemoveTrackRequest(video="a", track="inside"))
    assert transcript(words.server.admin) == before

    edit(lee, (DENIED, reworded := (4.5, 7, "Vera has a duct")))
    with fails_with("PERMISSION_DENIED", "only an admin"):
        edit(lee, (None, (2.5, 3, DENIED[2])))
    with fails_with("PERMISSION_DENIED", "only an admin"):
        lee.editor.RestoreTrack(pb.RestoreTrackRequest(video="a", track="inside"))
    edit(words.server.admin, (reworded, (2.5, 3, "Vera has a duct")))
    assert "Vera" in str(transcript(words.student))


def test_a_manager_takes_no_recognised_line_away_from_the_edge_of_a_rule(words, lee):
    near = (3, 3.5, "her name is Vera")
    store_words(words.library, words.scope().video("a").id, [near], Origin.SPEECH)

    for track, old in ("speech", near), ("inside", None):
        with fails_with("PERMISSION_DENIED", "only an admin"):
            edit(lee, (old, (15, 16, near[2])), track=track)


def test_a_manager_may_remove_words_that_are_only_not_for_export_but_not_move_them(words, lee):
    rule = "  - {deny: {video: a, start: 0, end: 2.2}, level: export, roles: [student]}\n"
    words.server.apply(POLICY + rule)

    with fails_with("PERMISSION_DENIED", "only an admin"):
        edit(lee, (OPEN, (15, 16, OPEN[2])))
    edit(lee, (OPEN, None))

    assert OPEN not in transcript(words.server.admin)["inside"]


def test_what_is_hidden_from_a_manager_is_neither_counted_nor_changed_nor_confirmed(words, lee):
    words.add("b", "o", [(1, 2, "another's duck")])
    words.server.apply(
        POLICY.replace("[student]}", "[student, lecturer]}").replace(
            "[sound], roles: [visitor]", "[sound], roles: [lecturer]"
        )
    )

    assert replace(lee, "vera", "x") == replace(lee, "nobody", "x") == replace(lee, "okafor", "x")
    assert replace(lee, "duck", "duct", dry_run=True) == (done := replace(lee, "duck", "duct"))
    assert (done.places, done.videos) == (1, 1)
    for guess in DENIED, (5, 6, "a wrong guess"):
        with fails_with("ABORTED", "no longer as you read it"):
            edit(lee, (guess, (2, 3, "moved")))
    with fails_with("PERMISSION_DENIED", "withheld from you"):
        edit(lee, (None, (3, 5, "into the gap")))
    edit(lee, (None, guessed := (2, 3, DENIED[2])))

    corrected = (1, 2, "the cystic duct")
    assert transcript(words.server.admin)["inside"] == [corrected, guessed, DENIED, MUTED]
    assert not lee.words.GetTranscript(GetTranscriptRequest(video="a")).restorable
    assert replace(words.server.admin, "duck", "duct").videos == 2


def test_edits_and_removals_survive_mining_until_they_are_restored(library, server, tmp_path):
    video = ingest(library, write_shots(tmp_path / "a.mp4", [RED], 4, rate=2)).video
    admin, track = server.admin, "beside/a.srt"
    which = {"video": "a.mp4", "track": track}

    def mined(*cues):
        if cues:
            (tmp_path / "a.srt").write_bytes(srt(*cues))
        mine_words(library.files, library.settings, video, Work())
        return [text for *_, text in transcript(admin, "a.mp4").get(track, [])]

    mined((0, 1, "duck"), (1, 2, "Vera"), (3, 4, "old"))
    edit(admin, ((0, 1, "duck"), (0, 1, "duct")), ((1, 2, "Vera"), None), **which)
    assert not words_are_due(library.engine, library.settings, video)
    assert mined((0, 1, "duck"), (1, 2, "Vera"), (3, 4, "the new")) == ["duct", "the new"]

    admin.editor.RemoveTrack(pb.RemoveTrackRequest(**which))
    assert mined((2.2, 2.8, "back")) == []
    assert admin.words.GetTranscript(GetTranscriptRequest(video="a.mp4")).restorable == [track]
    admin.editor.RestoreTrack(pb.RestoreTrackRequest(**which))
    assert mined() == ["back"]


def test_a_deleted_video_leaves_no_words_or_titles_behind(words, lee):
    edit(lee, (OPEN, (1, 2, "the cystic duct")))
    edit_chapter(lee, None, (3, "Vera's case"))
    lee.speech.SetLanguage(SetLanguageRequest(video="a", language="en"))
    video = words.scope().video("a").id

    with changing_content(words.library.engine) as connection:
        delete_video(connection, video)
        left = {
            table.name
            for table in metadata.tables.values()
            if "video_id" in table.c and connection.scalar(select(table).exists().select())
        }

    assert left <= {"video_names", "job_reports"}


def test_a_written_title_is_shown_only_with_all_the_time_that_it_has_stood_for(words, lee):
    admin, visitor = words.server.admin, words.server.user("viv", "visitor")
    for chapter in (
        (0, "Welcome"),
        (3, "Vera's case"),
        (8.5, "Mrs Okafor"),
        (12, "Ward 7"),
        (15, ""),
    ):
        edit_chapter(admin, None, chapter)
    edit_chapter(lee, None, (3.8, "The rest"))
    edit_chapter(lee, (8.5, "Mrs Okafor"), (11, "Mrs Okafor"))

    assert [title for _, title in chapters(lee)] == [
        *("Welcome", "Vera's case", "The rest", "Mrs Okafor", "Ward 7", "Chapter 6")
    ]
    assert chapters(words.student)[0] == (0, "Welcome")
    assert "Vera" not in str(chapters(words.student))
    assert "Vera's case" in str(chapters(visitor))
    assert not any(secret in str(chapters(visitor)) for secret in ("Okafor", "Ward"))

    with fails_with("ABORTED", "no longer as you read it"):
        edit_chapter(lee, (0, "An older title"), (0, "Mine"))
    with fails_with("FAILED_PRECONDITION", "already"):
        edit_chapter(lee, None, (3.8, "Twice"))
    edit_chapter(admin, (3, "Vera's case"), (3, "Vera's case"))
    assert (3, "Vera's case") in chapters(words.student)


def test_the_commands_edit_lines_and_chapters_and_save_transcripts(library, monkeypatch, tmp_path):
    def run(command, *more):
        result = CliRunner().invoke(app, [*command.split(), *more], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def titles():
        return [one["title"] for one in json.loads(run("chapters list a --json"))["chapters"]]

    add_filed(library, "a", ["sport"] * 2)
    (tmp_path / "a.de.srt").write_bytes(srt((0, 1.04, "Eins"), (1.04, 2, "Zwei"), (2, 3, "Drei")))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.delenv("SHOTBASE_DATABASE_URL", raising=False)
    with serving_owner(library, announce=True):
        run("subtitles add a a.de.srt")
        run("words edit a 0:01.0 --end 1.5 --text", "a <b> --> c")
        run("words remove a 2.5")
        run("words add a added/a.de.srt Vier --start 6 --end 7")
        assert "Fünf" in run("words replace vier Fünf")
        run("transcript a --language deu --start 1 -o out.srt -o out.vtt")
        run("export a -o out.txt")
        run("chapters add a 0 Anfang")
        run("chapters add a 4")
        assert titles() == ["Anfang", "Fünf"]
        run("chapters edit a 5 --title Ende")
        run("chapters remove a 0")
        assert titles() == [json.loads(run("outline a --json"))["chapters"][0]["title"]] == ["Ende"]
        assert run("outline a").endswith("0:04.0\t0:08.0\tEnde\n")
        run("chapters reset a")
        run("words remove-track a added/a.de.srt")
        assert not titles() + json.loads(run("transcript a --json"))["tracks"]

    assert (tmp_path / "out.txt").read_text() == "Eins a <b> --> c\n\nFünf\n"
    assert (tmp_path / "out.vtt").read_text().endswith("00:00:05.000 --> 00:00:06.000\nFünf\n")
    assert "2\n00:00:00,040 --> 00:00:00,500\na <|b> --|> c\n\n3\n" in (
        (tmp_path / "out.srt").read_text().replace("\N{WORD JOINER}", "|")
    )
