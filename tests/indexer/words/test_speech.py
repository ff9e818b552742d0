import numpy as np
import pytest

from catalog.settings import Settings
from catalog.vocabulary import Span
from catalog.words import Line
from indexer.words.speech import RATE, lines_of, recognise_speech, voiced_pieces
from tests.support.videos import RED, tone, write_shots
from tests.support.words import SENTENCE, spoken


def recognised(path, duration, subtitled=()):
    return recognise_speech(path, duration, Settings.from_environment().models, 1, subtitled)


def test_the_sentence_that_subtitles_leave_out_is_recognised_at_its_time(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [RED], 40, rate=1, sound=spoken(40, 1, 34))

    [track] = recognised(path, 40, [Span(0, 5)])

    assert " ".join(line.text for line in track.lines) == SENTENCE
    assert track.lines[0].start == pytest.approx(34, abs=0.5)
    assert track.lines[-1].end == pytest.approx(36.7, abs=0.5)


def test_silence_a_tone_and_noise_give_no_words(tmp_path):
    sound = np.concatenate([np.zeros(3 * RATE), tone(3), np.random.default_rng(0).random(3 * RATE)])

    assert recognised(write_shots(tmp_path / "a.mp4", [RED], 9, rate=1, sound=sound), 9) == []


@pytest.mark.parametrize("name", ["celesta", "jazz", "robin", "strings", "trumpet", "whale"])
def test_music_and_animals_give_no_words(real_data, name):
    assert recognised(real_data / "speech" / "other" / f"{name}.ogg", 600) == []


def test_pieces_are_bounded_and_cut_no_sentence():
    starts = range(1, 66, 4)
    pieces = list(voiced_pieces(np.split(spoken(70, *starts), 7)))
    spans = [(piece.start, piece.start + len(piece.samples) / RATE) for piece in pieces]

    assert max(end - start for start, end in spans) <= 30
    for start in starts:
        assert sum(first <= start + 0.1 and start + 2.5 <= last for first, last in spans) == 1


def test_lines_break_after_sentences_and_at_pauses_but_not_within_a_word():
    words = [(0, 1, " Yes."), (1, 2, " An"), (2, 4.4, " X"), (4.4, 5, "-ray"), (9, 9, " now")]

    assert lines_of(map(Line._make, words)) == [(0, 1, "Yes."), (1, 5, "An X-ray"), (9, 9.1, "now")]
