import json
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
import regex

from catalog.settings import Settings
from catalog.vocabulary import Span
from catalog.words import Line
from indexer.media.sound import read_sound
from indexer.words.speech import (
    RATE,
    is_repetitive,
    joined,
    lines_of,
    recognise_speech,
    voiced_pieces,
)
from tests.support.videos import RED, tone, write_shots
from tests.support.words import SENTENCE, spoken


def recognised(path, duration, subtitled=()):
    return recognise_speech(path, duration, Settings.from_environment().models, 1, subtitled)


def test_the_sentence_that_subtitles_leave_out_is_recognised_at_its_time(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [RED], 40, rate=1, sound=spoken(40, 1, 34))

    [track] = recognised(path, 40, [Span(0, 5)])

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


def hindi(real_data):
    entries = map(json.loads, (real_data / "manifest.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry.get("language") == "hi"]


def test_hindi_is_kept_in_its_own_script(real_data, monkeypatch):
    clips = [
        block for one in hindi(real_data) for block in read_sound(real_data / one["path"], RATE)
    ]
    sound = np.concatenate(clips)[round(56.492 * RATE) : 86 * RATE]
    monkeypatch.setattr("indexer.words.speech.read_sound", lambda *_: [sound])

    [track] = recognised(real_data, 30)

    letters = regex.findall(r"\p{Letter}", " ".join(line.text for line in track.lines))
    assert len(letters) >= 20
    assert regex.fullmatch(r"\p{Devanagari}+", "".join(letters))
    assert track.language == "hi"


def test_speech_in_two_languages_states_neither(monkeypatch, tmp_path):
    heard = iter(["en", "de"])
    model = SimpleNamespace(detect_language=lambda _: (next(heard), 1.0, []))
    monkeypatch.setattr("indexer.words.speech.read_sound", lambda *_: [spoken(40, 1, 34)])
    monkeypatch.setattr("indexer.words.speech._model", lambda *_: model)
    monkeypatch.setattr(
        "indexer.words.speech._windows",
        lambda _, piece, language: [[Line(piece.start, piece.start + 1, language)]],
    )

    [track] = recognised(tmp_path, 40)

    assert ([line.text for line in track.lines], track.language) == (["en", "de"], "")


@pytest.mark.parametrize(
    "text",
    [
        "ผู้ป่วยมาถึงโรงพยาบาลเมื่อเช้านี้ด้วยอาการเจ็บหน้าอกและหายใจลำบาก แพทย์ตรวจร่างกายแล้วส่งไปตรวจเลือด "
        "ผลการตรวจพบว่าหัวใจทำงานผิดปกติ จึงต้องนอนพักที่โรงพยาบาลอีกสามวัน พยาบาลจะวัดความดันทุกชั่วโมง "
        "และญาติสามารถมาเยี่ยมได้ในตอนเย็น "
        "หลังจากกลับบ้านแล้วควรกินยาตามที่แพทย์สั่ง งดอาหารเค็ม และมาตรวจตามนัดทุกเดือน",
        "मरीज़ आज सुबह सीने में दर्द और साँस की तकलीफ़ के साथ अस्पताल आया। डॉक्टर ने उसकी जाँच की और खून "
        "का नमूना भेजा। रिपोर्ट से पता चला कि दिल ठीक से काम नहीं कर रहा है, इसलिए उसे तीन दिन और "
        "अस्पताल में रहना होगा। परिवार के लोग शाम को मिलने आ सकते हैं। "
        "घर लौटने के बाद उसे समय पर दवा लेनी होगी, नमक कम खाना होगा और हर महीने जाँच करानी होगी।",
        "நோயாளி இன்று காலை நெஞ்சு வலியுடன் மருத்துவமனைக்கு வந்தார். மருத்துவர் அவரைப் பரிசோதித்து இரத்த "
        "மாதிரியை அனுப்பினார். இதயம் சரியாக வேலை செய்யவில்லை என்று தெரிந்தது. அதனால் அவர் இன்னும் மூன்று "
        "நாட்கள் தங்க வேண்டும்.",
    ],
    ids=["Thai", "Hindi", "Tamil"],
)
def test_a_loop_is_told_from_speech_whose_bytes_compress_as_well(text):
    assert len(text.encode()) > 2.4 * len(zlib.compress(text.encode()))
    assert not is_repetitive(text)
    assert is_repetitive(text[:20] * 8)
    assert is_repetitive("Thank you. " * 8)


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


def test_lines_break_after_sentences_and_at_pauses_but_not_within_a_word():
    words = [(0, 1, " Yes."), (1, 2, " An"), (2, 4.4, " X"), (4.4, 5, "-ray"), (9, 9, " now")]

    assert lines_of(map(Line._make, words)) == [(0, 1, "Yes."), (1, 5, "An X-ray"), (9, 9.1, "now")]
