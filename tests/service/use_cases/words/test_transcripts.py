import json

from typer.testing import CliRunner

from catalog.words import Origin
from ops.cli.main import app
from ops.owner_socket import serving_owner
from service.store.words import save_reading
from shotbase.v1 import words_pb2 as pb
from shotbase.v1.jobs_pb2 import ListJobsRequest
from tests.support.servers import add_filed, fails_with
from tests.support.words import srt, store_words

LINES = [(1, 2, "a <b> --> c"), (3, 5, "straddling"), (9, 30, "last"), (40, 41, "too late")]


def transcript(client, video="a", **window):
    reply = client.words.GetTranscript(pb.GetTranscriptRequest(video=video, **window))
    return {t.key: [(one.start, one.end, one.text) for one in t.lines] for t in reply.tracks}


def test_a_transcript_holds_the_permitted_lines_within_the_video(words):
    words.add("a", "oxo", LINES)
    words.add("b", "oxo", [(5, 6, "secret")])

    assert transcript(words.student) == {"added": [LINES[0], (9, 12, "last")]}
    assert transcript(words.server.admin, start=2, end=9) == {"added": [LINES[1]]}
    assert transcript(words.student, "b") == {}
    with fails_with("INVALID_ARGUMENT", "not a range"):
        transcript(words.student, start=float("nan"))


def test_captions_are_in_play_time_and_their_text_stays_text(words):
    words.add("a", "oxo", LINES)

    reply = words.student.words.GetCaptions(
        pb.GetCaptionsRequest(clip={"video": "a", "start": 1.5})
    )

    assert reply.webvtt == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:00.500\na &lt;b&gt; --&gt; c\n"
        "\n00:00:03.500 --> 00:00:06.500\nlast\n"
    )


def test_slides_are_captions_only_on_request_and_a_hidden_track_does_not_exist(words):
    words.add("a", "ox", [(1, 2, "Title")], origin=Origin.SLIDES)
    words.add("b", "ox", [(5, 6, "secret")], origin=Origin.SPEECH)

    def captions(video, track=""):
        request = pb.GetCaptionsRequest(clip={"video": video}, track=track)
        return words.student.words.GetCaptions(request).webvtt

    assert captions("a") == captions("b") == "WEBVTT\n"
    assert "Title" in captions("a", "slides")
    with fails_with("NOT_FOUND", "no track"):
        captions("b", "speech")


def test_captions_pass_over_forced_subtitles(words):
    words.add("a", "o" * 9, [(i, i + 2, "said") for i in range(0, 36, 2)], origin=Origin.SPEECH)
    video = words.scope().video("a").id

    def chosen():
        return words.student.words.GetCaptions(pb.GetCaptionsRequest(clip={"video": "a"})).track

    store_words(words.library, video, [(0, 36, "By a fan"), (3, 5, "Bonjour")], name="forced")
    assert chosen() == "speech"
    store_words(words.library, video, [(i, i + 3, "read") for i in range(0, 30, 5)], name="full")
    assert chosen() == "added/full"


def test_a_change_of_subtitles_has_the_speech_heard_again(words):
    add_filed(words.library, "a", ["sport"])
    with words.library.engine.begin() as connection:
        save_reading(connection, words.scope().video("a").id, Origin.SPEECH, "heard", [])
    admin = words.server.admin

    admin.words.AddSubtitles(pb.AddSubtitlesRequest(video="a", name="a", content=srt((1, 2, "Hi"))))

    assert [job.stage for job in admin.jobs.ListJobs(ListJobsRequest()).jobs] == ["words"]


def test_only_admins_add_subtitles_which_replace_their_namesake(words):
    add_filed(words.library, "a", ["sport"] * 2)

    def add(client, *cue, name="a.de.srt"):
        client.words.AddSubtitles(pb.AddSubtitlesRequest(video="a", name=name, content=srt(cue)))

    with fails_with("PERMISSION_DENIED"):
        add(words.student, 1, 2, "forged")
    with fails_with("INVALID_ARGUMENT", "ends at 8 s"):
        add(words.server.admin, 50, 51, "of another film")
    with fails_with("INVALID_ARGUMENT", "need a name"):
        add(words.server.admin, 1, 2, "text", name="\0")
    add(words.server.admin, 1, 2, "erste")
    add(words.server.admin, 1, 3, "zweite")

    assert transcript(words.student) == {"added/a.de.srt": [(1, 3, "zweite")]}


def test_the_commands_add_show_and_remove_subtitles(library, monkeypatch, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    add_filed(library, "a", ["sport"])
    (tmp_path / "a.fr.srt").write_bytes(srt((1, 2, "Bonjour\nà tous")))
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.delenv("SHOTBASE_DATABASE_URL", raising=False)
    with serving_owner(library, announce=True):
        run("subtitles", "add", "a", str(tmp_path / "a.fr.srt"))
        assert "Bonjour à tous" in run("transcript", "a")
        assert json.loads(run("transcript", "a", "--json"))["tracks"][0]["language"] == "fr"
        run("subtitles", "remove", "a", "a.fr.srt")
        assert json.loads(run("transcript", "a", "--json"))["tracks"] == []


def test_speech_is_captioned_in_sentences_that_stop_short_of_withheld_time(words):
    said = [(0, 2, "We clip the"), (2, 3.9, "duct. Her name"), (3.9, 4.1, "is Vera")]
    said += [(12.4, 13, "Okafor."), (13, 14, "and done.")]
    words.add("a", "ooxo", said, origin=Origin.SPEECH)

    shown = words.student.words.GetCaptions(pb.GetCaptionsRequest(clip={"video": "a"})).webvtt

    assert shown.split("\n")[3::3] == ["We clip the duct.", "Her name", "and done."]


def test_a_viewer_chooses_among_the_languages_that_they_may_read(words):
    add_filed(words.library, "a", ["sport", "medicine"])
    for language, start in ("en", 1), ("de-AT", 1), ("fr", 5):
        file = {"name": f"a.{language}.srt", "content": srt((start, start + 1, f"in {language}"))}
        words.server.admin.words.AddSubtitles(pb.AddSubtitlesRequest(video="a", **file))
    address = f"/media/videos/{words.student.video('a').video.video_id}/captions.vtt"

    german, french = (words.server.http("sam").get(f"{address}?language={x}") for x in ("de", "fr"))

    assert ("in de-AT" in german.text, german.headers["shotbase-languages"]) == (True, "en,de-AT")
    assert (french.status_code, french.json()["message"][-17:]) == (404, "It has: en, de-AT")
