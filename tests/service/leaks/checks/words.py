import re
from functools import cache
from io import BytesIO

import av
import numpy as np

from catalog.vocabulary import Level
from catalog.words import Origin
from indexer.words.embedder import open_embedder
from tests.service.leaks.checks.media import open_frames
from tests.support.leaks import checks, furnishes
from tests.support.masks import PLANTED_REGIONS
from tests.support.planted_videos import RATE
from tests.support.reference_acl import frames_of_speech
from tests.support.words import plant_passages, store_words

WORD = re.compile(r"zq\d+x\d+")
WRITTEN = re.compile(r"zs\d+x\d+")
HEARD = re.compile(r"zr\d+x\d+")
ANY_WORD = re.compile(r"z[qrs]\d+x\d+")
QUESTION = "how do bees make honey"


def _said(video):
    """Frames and a word, for each shot and for the frames on both sides of its start."""
    for shot in video.shots:
        first = shot.frames.start
        if shot is not video.shots[0]:
            yield range(first - 1, first + 1), f"zq{first}x{shot.look + 100}"
        yield shot.frames, f"zq{first}x{shot.look}"


def _written(video):
    return [(during, word.replace("zq", "zs")) for during, word in _said(video)]


def _heard(video):
    return [(shot.frames, f"zr{shot.frames.start}x{shot.look}") for shot in video.shots]


def all_words(video):
    return [word for _, word in (*_said(video), *_written(video), *_heard(video))]


def previewed_words(probe, video):
    """Of all three tracks."""
    said = permitted_words(probe, video, Level.PREVIEW)
    return {*said, *_permitted_writing(probe, video), *_permitted_speech(probe, video)}


def permitted_words(probe, video, level):
    return permitted_of(probe, video, level, _said(video), {"sound"})


def _permitted_speech(probe, video):
    lines = [(frames_of_speech(video.shots, during), word) for during, word in _heard(video)]
    return permitted_of(probe, video, Level.PREVIEW, lines, {"sound"})


def _permitted_writing(probe, video):
    return permitted_of(probe, video, Level.PREVIEW, _written(video), {"text", *PLANTED_REGIONS})


def permitted_of(probe, video, level, lines, hidden_by):
    frames = set(open_frames(probe, video, level))
    return [
        word
        for during, word in lines
        if frames.issuperset(during) and not probe.masks(video, during) & hidden_by
    ]


@furnishes
def subtitles_speech_and_slides(library, video):
    tracks = {Origin.ADDED: _said, Origin.SPEECH: _heard, Origin.SLIDES: _written}
    for origin, words in tracks.items():
        lines = [(frames.start / RATE, frames.stop / RATE, word) for frames, word in words(video)]
        store_words(library, int(video.id, 16), lines, origin)
        answer = _embedded_question(library.settings.models)
        plant_passages(library, int(video.id, 16), lines, np.tile(answer, (len(lines), 1)))


@cache
def _embedded_question(models):
    return open_embedder(models).passage(QUESTION)


@checks("Words.GetTranscript")
def a_transcript_is_the_lines_in_previewed_time(probe):
    video = probe.any_video()
    reply = probe.ask_about(
        video, Level.PREVIEW, lambda v: probe.call("Words.GetTranscript", video=v)
    )

    if reply is not None:
        assert WORD.findall(repr(reply)) == permitted_words(probe, video, Level.PREVIEW)
        assert WRITTEN.findall(repr(reply)) == _permitted_writing(probe, video)
        assert HEARD.findall(repr(reply)) == _permitted_speech(probe, video)


@checks("Words.GetCaptions")
def captions_are_the_lines_in_played_time(probe):
    video = probe.any_video()
    reply = probe.ask_about(
        video, Level.PLAY, lambda v: probe.call("Words.GetCaptions", clip={"video": v})
    )

    assert reply is None or WORD.findall(reply.webvtt) == permitted_words(probe, video, Level.PLAY)


@checks("Library.Search", costly=True)
def a_search_shows_only_previewed_words(probe):
    video = probe.any_video()
    word = probe.random.choice(all_words(video))
    permitted = {w for v in probe.videos for w in previewed_words(probe, v)}

    told = repr(probe.call("Library.Search", text=word, k=100).matches)
    shown = set(ANY_WORD.findall(told))

    assert shown <= permitted
    assert (word in shown) == (word in permitted)


@checks("Library.Search", costly=True)
def only_previewed_passages_answer_a_question(probe):
    video = probe.any_video()
    if probe.level(video) >= Level.FIND:
        asked = {"text": QUESTION, "fields": ["meaning"], "video": video.id, "k": 100}
        told = repr(probe.call("Library.Search", **asked).matches)
        shown = set(ANY_WORD.findall(told))
        permitted = previewed_words(probe, video)

        assert shown <= permitted
        assert bool(shown) == bool(permitted)


@checks("Library.Export", costly=True)
def an_export_holds_the_lines_in_exported_time(probe):
    video = probe.any_video()
    if probe.level(video) >= Level.EXPORT:
        chunks = probe.call("Library.Export", clip={"video": video.id}, format="mp4")
        with av.open(BytesIO(b"".join(chunk.data for chunk in chunks))) as file:
            packets = b" ".join(bytes(p) for p in file.demux() if p.stream.type == "subtitle")
        shown = set(WORD.findall(packets.decode(errors="replace")))
        assert shown == set(permitted_words(probe, video, Level.EXPORT))
