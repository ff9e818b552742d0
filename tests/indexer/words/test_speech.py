import json
from dataclasses import replace

import numpy as np
import pytest
import regex

from catalog.settings import Settings
from catalog.vocabulary import Span
from catalog.words import Line
from indexer.words.speech import Expected, joined, lines_of, recognise_speech, voiced_pieces
from indexer.words.whisper.network import RATE
from tests.support.videos import RED, tone, write_shots
from tests.support.words import SENTENCE, spoken


def recognised(path, duration, **expected):
    settings = replace(Settings.from_environment(), threads=1)
    return recognise_speech(path, duration, settings, Expected(**expected))


def test_the_sentence_that_subtitles_leave_out_is_recognised_at_its_time(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [RED], 40, rate=1, sound=spoken(40, 1, 34))

    [track] = recognised(path, 40, subtitled=[Span(0, 5)])

    assert " ".join(line.text for line in track.lines) == SENTENCE
    assert track.language == "en"
    assert track.lines[0].start == pytest.approx(34, abs=0.5)
    assert track.lines[-1].end == pytest.approx(36.7, abs=0.5)


def test_silence_a_tone_and_noise_give_no_words(tmp_path):
    sound = np.concatenate([np.zeros(3 * RATE), tone(3), np.random.default_rng(0).random(3 * RATE)])

    assert recognised(write_shots(tmp_path / "a.mp4", [RED], 9, rate=1, sound=sound), 9) == []


@pytest.mark.parametrize("name", ["celesta", "jazz", "robin", "strings", "trumpet", "whale"])
def test_music_and_animals_give_no_words(real_data, name):
    assert recognised(real_data / "speech" / "other" / f"{name}.ogg", 600) == []


def test_a_glossary_settles_a_spelling_and_adds_no_word(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [RED], 4, rate=1, sound=spoken(4, 1))

    [track] = recognised(path, 4, terms=["Surgeon", "sturgeon", "wound clips", "cholecystectomy"])

    assert " ".join(line.text for line in track.lines) == SENTENCE.replace("surgeon", "Surgeon")


def test_hindi_is_kept_in_its_own_script(real_data):
    entries = map(json.loads, (real_data / "manifest.jsonl").read_text().splitlines())
    [clip] = [entry for entry in entries if "common_voice_hi_23849296" in entry["path"]]

    [track] = recognised(real_data / clip["path"], 30)

    heard = " ".join(line.text for line in track.lines)
    assert not regex.search(r"[^\P{Letter}\p{Devanagari}]", heard)
    assert len(set(heard.split()) & set(clip["text"].split())) >= 3
    assert track.language == "hi"


def test_speech_in_two_languages_states_neither(monkeypatch, tmp_path):
    languages = iter(["en", "de"])

    def words_in(recogniser, samples):
        recogniser.language = next(languages)
        return [Line(0, len(samples) / RATE, recogniser.language)]

    monkeypatch.setattr("indexer.words.speech.read_sound", lambda *_: [spoken(40, 1, 34)])
    monkeypatch.setattr("indexer.words.speech.Recogniser.words_in", words_in)

    [track] = recognised(tmp_path, 40)

    assert ([line.text for line in track.lines], track.language) == (["en", "de"], "")


def test_a_voice_that_the_model_passes_over_is_heard_again(monkeypatch, tmp_path):
    def words_in(_, samples):
        return [Line(4, 6.7, " Whole.")] if len(samples) > 6 * RATE else [Line(0.5, 4, " Part.")]

    monkeypatch.setattr("indexer.words.speech.read_sound", lambda *_: [spoken(12, 0, 4, 8)])
    monkeypatch.setattr("indexer.words.speech.Recogniser.words_in", words_in)

    [track] = recognised(tmp_path, 12)

    assert [line.text for line in track.lines] == ["Part.", "Whole.", "Part."]


@pytest.mark.parametrize(
    ("windows", "expected"),
    [
        (
            [[(1, 2, " Okay.")], [], [(2, 2.1, " okay"), (3, 4, " Um")]],
            [(1, 2.1, " Okay."), (3, 4, " Um")],
        ),
        ([[(1, 2, " No.")], [(2, 3, " No.")]], [(1, 2, " No."), (2, 3, " No.")]),
        ([[(1, 2, " many"), (2, 2.2, " many")]], [(1, 2, " many"), (2, 2.2, " many")]),
        ([[(1, 2, " this")], [(2, 2.2, " will")]], [(1, 2, " this"), (2, 2.2, " will")]),
    ],
    ids=["echo", "said again", "within a window", "another word"],
)
def test_only_the_echo_of_a_word_is_dropped_where_windows_join(windows, expected):
    assert joined([list(map(Line._make, window)) for window in windows]) == expected


def test_pieces_are_bounded_and_cut_no_sentence():
    starts = range(1, 66, 4)
    pieces = list(voiced_pieces(np.split(spoken(70, *starts), 7)))
    spans = [(piece.start, piece.start + len(piece.samples) / RATE) for piece in pieces]

    assert max(end - start for start, end in spans) <= 30
    for start in starts:
        assert sum(first <= start + 0.1 and start + 2.5 <= last for first, last in spans) == 1


def test_no_piece_holds_a_pause_that_would_carry_a_word_past_its_margin():
    pieces = list(voiced_pieces([spoken(20, 1, 5, 12)]))

    assert [len(piece.voiced) for piece in pieces] == [2, 1]
    assert pieces[1].start == pytest.approx(12, abs=0.5)


def test_lines_break_after_sentences_and_at_pauses_but_not_within_a_word():
    words = [(0, 1, " Yes."), (1, 2, " An"), (2, 4.4, " X"), (4.4, 5, "-ray"), (9, 9, " now")]

    assert lines_of(map(Line._make, words)) == [(0, 1, "Yes."), (1, 5, "An X-ray"), (9, 9.1, "now")]


def test_a_line_ends_with_its_sentence_in_any_script():
    for first, second in ("नमस्ते।", "आइए"), ("لماذا؟", "لأن"), ('"Stop."', "Then"):
        words = [Line(0, 1, f" {first}"), Line(1, 2, f" {second}")]
        assert [line.text for line in lines_of(words)] == [first, second]
