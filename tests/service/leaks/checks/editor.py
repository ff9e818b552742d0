import re

from catalog.chapters import ChapterMark
from catalog.vocabulary import Level, Span
from service.store.chapters import save_marks
from tests.service.leaks.checks.words import (
    ANY_WORD,
    WORD,
    all_words,
    permitted_of,
    permitted_words,
    previewed_words,
)
from tests.support.leaks import checks, furnishes
from tests.support.masks import PLANTED_REGIONS
from tests.support.wire import outcome

TITLE = re.compile(r"zt\d+x\d+")


def _title(shot):
    return f"zt{shot.frames.start}x{shot.look}"


def _permitted_titles(probe, video, level):
    titles = [(shot.frames, _title(shot)) for shot in video.shots]
    return permitted_of(probe, video, level, titles, {"sound", "text", *PLANTED_REGIONS})


@furnishes
def chapters(library, video):
    marks = [ChapterMark(s.start, _title(s), Span(s.start, s.end)) for s in video.shots]
    with library.engine.begin() as connection:
        save_marks(connection, int(video.id, 16), marks)


@checks("Words.GetChapters")
def a_chapter_is_named_only_by_previewed_time(probe):
    video = probe.any_video()
    reply = probe.ask_about(
        video, Level.PREVIEW, lambda v: probe.call("Words.GetChapters", video=v)
    )

    if reply is not None:
        told = repr(reply).lower()
        assert TITLE.findall(told) == _permitted_titles(probe, video, Level.PREVIEW)
        assert set(ANY_WORD.findall(told)) <= previewed_words(probe, video)


@checks("Library.Export")
def exported_words_and_chapters_are_those_of_exported_time(probe):
    video = probe.any_video()
    if not (words := permitted_words(probe, video, Level.EXPORT)):
        assert outcome(_export, probe, video, "srt") != "OK"
        return

    assert WORD.findall(_export(probe, video, probe.random.choice(["srt", "txt"]))) == words
    listed = _export(probe, video, "vtt")
    assert TITLE.findall(listed) == _permitted_titles(probe, video, Level.EXPORT)
    assert set(WORD.findall(listed)) <= set(words)


@checks("Editor.ReplaceTerm")
def a_replacement_counts_only_previewed_words_of_managed_videos(probe):
    word = probe.random.choice(all_words(probe.any_video()))

    def ask():
        return probe.call("Editor.ReplaceTerm", term=word, replacement="new", dry_run=True)

    if not probe.manages_any:
        assert outcome(ask) == "PERMISSION_DENIED"
        return
    managed = [video for video in probe.videos if probe.manages(video.collection)]
    assert ask().places == sum(word in previewed_words(probe, video) for video in managed)


def _export(probe, video, kind):
    replies = probe.call("Library.Export", clip={"video": video.id}, format=kind)
    return b"".join(reply.data for reply in replies).decode().lower()
