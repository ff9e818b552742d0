from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from catalog.errors import Unavailable
from catalog.words import Origin
from indexer.words.embedder import Embedder
from service.store.passages import mark_stale, stale_videos
from service.store.videos import lock_video
from service.use_cases.mining.passages import Renewal
from service.use_cases.sandbox import Work
from service.use_cases.searching import meaning
from service.worker.stages import STAGES
from shotbase.v1.jobs_pb2 import ListJobsRequest
from shotbase.v1.words_pb2 import AddSubtitlesRequest
from tests.service.use_cases.words.test_editing import edit
from tests.support.searches import ask
from tests.support.servers import fails_with
from tests.support.words import srt

LINES = [
    (0.5, 3.5, "Welcome to the second lecture of this term."),
    (4.2, 7.8, "Please switch off all your telephones. Insulin lowers the sugar in the blood."),
    (8.5, 11.5, "The exam takes place in the main hall in June."),
]
QUESTION = "which hormone reduces glucose levels"


def add(words, video, shots, lines=LINES, **track):
    """As after an upgrade: the words are stored, and the passages are not."""
    words.add(video, shots, lines, **track)
    with words.library.engine.begin() as connection:
        mark_stale(connection, words.scope().video(video).id)


def send(words, *lines):
    request = AddSubtitlesRequest(video="a", name="a.srt", content=srt(*lines))
    words.server.admin.words.AddSubtitles(request)


def answers(client, text=QUESTION):
    found = ask(client, text=text, fields=["meaning"])
    return [
        (hit.video, m.reasons[0].text) for hit, m in zip(found.hits, found.matches, strict=True)
    ]


def test_a_question_in_any_language_finds_the_sentence_that_answers_it(words):
    add(words, "a", "ooo")

    for question in QUESTION, "welches Hormon senkt den Blutzucker":
        found = ask(words.student, text=question, fields=["words", "meaning"])
        [reason] = found.matches[0].reasons
        assert (reason.kind, reason.track_kind) == ("meaning", "subtitle")
        assert reason.text == "Insulin lowers the sugar in the blood."
        assert found.hits[0].start == 4
        assert found.matches[0].said.start <= found.matches[0].moment < found.matches[0].said.end
        assert found.matches[0].moment == pytest.approx(6, abs=0.2)
    assert not answers(words.student, "how do bees make honey")
    assert not answers(words.student, "a giraffe")
    assert answers(words.student, "insulin and glucose")
    assert not answers(words.student, f'"{QUESTION}"')
    assert not ask(words.student, text=QUESTION, fields=["words"]).hits


def test_the_very_phrase_comes_before_an_answer(words):
    add(words, "answer", "ooo")
    add(words, "phrase", "o", [(1, 3, f"Nobody asked {QUESTION} at the football match.")])

    found = ask(words.student, text=QUESTION)

    told = [
        (hit.video, m.reasons[0].kind) for hit, m in zip(found.hits, found.matches, strict=True)
    ]
    assert told[:2] == [("phrase", "words"), ("answer", "meaning")]


def test_a_passage_that_overlaps_withheld_muted_or_covered_time_does_not_rank(words):
    lines = [(1, 3.5, "Insulin lowers the sugar"), (4.5, 7, "in the blood.")]
    for name in "open", "muted":
        add(words, name, "oo", lines)
    add(words, "denied", "ox", lines)
    for name in "slide", "covered slide":
        add(words, name, "oo", [(1, 7, "Insulin lowers blood sugar")], origin=Origin.SLIDES)
    words.server.apply(
        """
        roles: {student: {}}
        rules:
          - {allow: all, roles: [student]}
          - {deny: {concept: medicine}, roles: [student], level: preview}
          - {mask: {video: muted, start: 6, end: 7}, what: [sound], roles: [student]}
          - {mask: {video: slide}, what: [sound], roles: [student]}
          - {mask: {video: covered slide, start: 6, end: 7}, region: [0, 0, 1, 1], roles: [student]}
        """
    )

    assert len(answers(words.server.admin)) == 5
    assert {video for video, _ in answers(words.student)} == {"open", "slide"}


def test_new_words_are_found_at_once_and_only_they_are_embedded(words, monkeypatch):
    words.add("a", "ooo", [])
    send(words, *LINES)
    assert answers(words.student)
    embedded, embed = [], Embedder.passage
    monkeypatch.setattr(Embedder, "passage", lambda s, t: embedded.append(t) or embed(s, t))
    changed, question = "Bees turn the nectar of flowers into honey.", "how is honey made"

    send(words, LINES[0], (4.2, 7.8, changed), LINES[2])

    assert answers(words.student, question) == [("a", changed)]
    assert embedded == [changed, question]
    assert not answers(words.student)


def test_recognised_speech_just_before_withheld_time_answers_nothing(words):
    add(words, "a", "oox", origin=Origin.SPEECH)
    add(words, "b", "ooox", origin=Origin.SPEECH)

    assert [video for video, _ in answers(words.student)] == ["b"]


def test_an_edited_line_is_found_by_its_new_meaning_at_once(words):
    add(words, "a", "ooo", origin=Origin.SPEECH)
    assert answers(words.student)
    corrected = "Bees turn the nectar of flowers into honey."

    edit(words.server.admin, (LINES[1], (4.2, 7.8, corrected)), track="speech")

    assert answers(words.student, "how is honey made") == [("a", corrected)]
    assert not answers(words.student)


def test_words_that_change_while_they_are_embedded_stay_stale(words):
    words.add("a", "ooo", [])
    send(words, *LINES)
    library = words.library
    overtaken = Renewal(library.engine, words.scope().video("a").id)
    send(words, LINES[0])

    overtaken.run(library.settings.models, Work())

    assert not answers(words.student)
    assert answers(words.student, "welcome to lecture two") == [("a", LINES[0][2])]


def test_a_renewal_that_waits_for_a_locked_video_holds_up_no_other_search(words, monkeypatch):
    add(words, "a", "ooo")
    assert (before := answers(words.student))
    add(words, "b", "ooo")
    has_begun, run = Event(), Renewal.run
    monkeypatch.setattr(Renewal, "run", lambda *given: has_begun.set() or run(*given))
    monkeypatch.setattr(meaning, "_PATIENCE", 0.01)

    with ThreadPoolExecutor(2) as threads, words.library.engine.begin() as connection:
        lock_video(connection, words.scope().video("b").id)
        renewing = threads.submit(answers, words.student)
        assert has_begun.wait(30)
        assert threads.submit(answers, words.student).result(30) == before

    assert {video for video, _ in renewing.result()} == {"a", "b"}


def test_a_search_leaves_a_long_video_to_one_job(words, monkeypatch):
    monkeypatch.setattr(meaning, "_MOST_TEXTS", 2)
    add(words, "a", "ooo")
    assert not answers(words.student)
    assert not answers(words.student)
    [job] = words.server.admin.jobs.ListJobs(ListJobsRequest()).jobs

    STAGES[job.stage](words.library, Work(), video_id=words.scope().video("a").id)

    assert answers(words.student)
    with words.library.engine.connect() as connection:
        assert not stale_videos(connection)


def test_without_the_model_the_other_fields_are_still_searched(words, monkeypatch):
    def offline(*_, **__):
        raise Unavailable("cannot download it")

    monkeypatch.setattr(meaning, "open_embedder", offline)
    add(words, "a", "ooo")

    assert ask(words.student, text="main hall").matches[0].reasons[0].kind == "words"
    with fails_with("UNAVAILABLE", "cannot download it"):
        answers(words.student)


def test_switched_off_it_embeds_nothing(words):
    add(words, "a", "ooo")
    off = meaning.Meanings(words.library.engine, replace(words.library.settings, meaning=False))

    off.warm_up()

    with words.library.engine.connect() as connection:
        assert stale_videos(connection)


def test_an_edited_line_answers_at_once_and_only_from_its_new_time(words):
    misheard = 1, 3, "In Berlin lovers should garden the plot."
    add(words, "a", "oox", [misheard])
    assert not answers(words.student)
    said = LINES[1][2].partition(". ")[2]

    edit(words.server.admin, (misheard, (1, 3, said)), track="added")
    assert answers(words.student) == [("a", said)]

    edit(words.server.admin, ((1, 3, said), (9, 11, said)), track="added")
    assert (answers(words.student), answers(words.server.admin)) == ([], [("a", said)])
