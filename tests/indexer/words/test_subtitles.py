import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from indexer.words.streams import read_streams
from indexer.words.subtitles import MAX_BYTES, parse_subtitles

SAID = [(1.5, 3.0, "Grüße aus Köln,\nschöne Mädchen & Söhne"), (61.0, 62.25, "Die Antwort:\n42")]
FILES = {
    "srt": """1
00:00:01,500 --> 00:00:03,000
{\\an8}<i>Grüße</i> aus <font color="red">Köln</font>,
schöne Mädchen & Söhne

2
01:01,0 --> 0:01:02.25
Die Antwort:
42""",
    "vtt": """WEBVTT

NOTE 00:00.000 is not a cue

intro
00:01.500 --> 00:03.000 align:start
<v Ann>Grüße<00:00:02.000><c> aus</c><00:00:02.500> Köln,
schöne Mädchen &amp; Söhne

00:04.000 --> 00:05.000

NOTE after an empty cue

answer
01:01.000 --> 01:02.250
Die Antwort:
42

NOTE the end
""",
    "ass": """[Script Info]

[Events]
Format: End, Start, Text
Dialogue: 0:01:02.25,0:01:01.00,Die Antwort:\\N42
Comment: 0:00:09.00,0:00:08.00,a note
Dialogue: 0:00:09.00,0:00:08.00,{\\p1}m 0 0 l 100 0{\\p0}
Dialogue: 0:00:03.00,0:00:01.50,{\\i1}Grüße aus Köln,\\Nschöne Mädchen & Söhne
""",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_lines_however_it_is_saved(kind, encoding, newline):
    assert parse_subtitles(FILES[kind].replace("\n", newline).encode(encoding), "a.srt") == SAID


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Voilà, le médecin a terminé l'opération.", "cp1252"),
        ("Врач закончил операцию.", "cp1251"),
        ("我们今天学习心脏手术的步骤", "gbk"),
    ],
)
def test_the_code_pages_of_old_editors_are_read(text, encoding):
    content = f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n".encode(encoding)

    assert parse_subtitles(content, "a") == [(1, 2, text)]


def test_text_that_only_looks_like_markup_or_times_stays():
    text = "if x<y and z>3, take {a, b} from 10:30:00,000 to 11:00:00,000"
    [line] = parse_subtitles(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n".encode(), "a")

    assert line.text == text


@pytest.mark.parametrize("arrow", ["-->", " -> ", " \N{EM DASH}> ", " \N{RIGHTWARDS ARROW} "])
def test_cues_need_no_numbers_and_an_editor_may_change_their_arrows(arrow):
    file = f"0:01{arrow}0:02\n42\n\n\ufeff0:03{arrow}0:04\nTwo\n3\n0: 05{arrow}0: 06\n1984\n\n4\n"

    assert parse_subtitles(file.encode(), "a") == [(1, 2, "42"), (3, 4, "Two"), (5, 6, "1984")]


@pytest.mark.parametrize(
    "timing",
    [
        "00:00:05,000 -->",
        "00:0O:05,000 --> 00:00:06,000",
        "00:00:05,000 00:00:06,000",
        "00.00.05.000 --> 00.00.06.000",
        "--> 00:00:06,000",
    ],
)
def test_the_words_of_a_faulty_cue_never_take_the_time_of_the_one_before(timing):
    file = f"1\n00:00:01,000 --> 00:00:02,000\nopen\n\n2\n{timing}\nsecret\n"

    with pytest.raises(InvalidInput, match="a:6: no start and end"):
        parse_subtitles(file.encode(), "a")


@given(st.lists(st.tuples(st.integers(0, 28), st.text(":,.;-> O7é", max_size=2)), max_size=2))
def test_no_two_slips_in_a_timing_give_its_words_to_the_cue_before(slips):
    timing = "00:00:05,000 --> 00:00:06,000"
    for place, typed in slips:
        timing = timing[:place] + typed + timing[place + 1 :]
    file = f"1\n00:00:01,000 --> 00:00:02,000\nopen\n\n2\n{timing}\nsecret\n"

    with suppress(InvalidInput):
        assert (1, 2, "open") in parse_subtitles(file.encode(), "a")


def test_the_timings_of_a_translated_file_are_read():
    file = "00\uff1a00\uff1a01\uff0c500 --> 0:02\na\n\n\u200f00:00:03\u060c000 --> 0:04\nb"

    assert parse_subtitles(file.encode(), "a") == [(1.5, 2, "a"), (3, 4, "b")]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Me\u0301nie\u0300re", ["Ménière"]),
        (r"C:\New &amp;lt;", [r"C:\New &lt;"]),
        ("10,000,000 - 20,000,000", ["10,000,000 - 20,000,000"]),
        (f"{'a' * 399}\nb {'c' * 401}", ["a" * 399, "b", "c" * 400, "c"]),
        (f"&#{'9' * 5000}", ["\ufffd" + "9" * 399, *["9" * 400] * 11, "9" * 169]),
    ],
    ids=["accents", "escapes", "numbers", "long", "entity"],
)
def test_the_text_of_a_cue(written, read):
    lines = parse_subtitles(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{written}".encode(), "a")

    assert [line.text for line in lines] == read


def test_a_flood_of_empty_rows_is_one_break():
    content = b"1\n00:00:01,000 --> 00:00:02,000\na" + b"\n" * 500_000 + b"b"

    assert parse_subtitles(content, "a") == [(1, 2, "a\nb")]


def test_roll_up_captions_give_each_row_once_and_a_true_repeat_stays():
    cues = [(0, 2, "one"), (2, 2.01, "one"), (2.01, 4, "one\ntwo"), (4, 6, "two\nno"), (6, 7, "no")]
    file = "WEBVTT\n\n" + "".join(f"00:{a:06.3f} --> 00:{b:06.3f}\n{t}\n\n" for a, b, t in cues)

    assert [line.text for line in parse_subtitles(file.encode(), "a")] == ["one", "two", "no", "no"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no subtitles"),
        (bytes(range(256)) * 9, "holds no subtitles"),
        (b"[Events]\nDialogue: 0,soon,later,,,,,,,Hi", "no start and end"),
        (bytes(MAX_BYTES + 1), "16 MiB at most"),
        (FILES["srt"].encode() + " é ".encode("cp1252"), "mixes UTF-8"),
    ],
    ids=["empty", "binary", "times", "huge", "mixed"],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=f"talk.srt:.*{cause}"):
        parse_subtitles(content, "talk.srt")


@given(st.sampled_from(list(FILES.values())), st.integers(0, 300), st.text(max_size=20))
def test_a_damaged_file_gives_sound_lines_or_a_refusal(file, place, noise):
    with suppress(InvalidInput):
        for line in parse_subtitles((file[:place] + noise + file[place + 3 :]).encode(), "a"):
            assert 0 <= line.start < line.end
            assert "\0" not in line.text
            assert all(line.text.split("\n"))


def test_players_test_files_lose_no_cue_and_gain_no_markup(real_data):
    for path in (real_data / "subtitles").iterdir():
        content = path.read_bytes()
        lines = parse_subtitles(content, path.name)
        stated = len(re.findall(rb"-->|Dialogue:", content.replace(b"\0", b"")))
        assert len(lines) == stated or path.name == "lecture8.vtt", path.name
        assert not re.search(r"NOTE|id\d|::cue|</|\{\\|-->", " ".join(t for _, _, t in lines))


def test_text_streams_are_read_and_bitmaps_and_chapters_are_not(real_data):
    formats = real_data / "formats"
    [track] = read_streams(formats / "subs_srt.mkv")

    assert (track.language, track.lines) == ("eng", [(0, 1.234, "This is the first subtitle.")])
    assert read_streams(formats / "subs_bitmap.mkv") == read_streams(formats / "chapters.mp4") == []
