from itertools import pairwise
from random import Random

import pytest

from catalog.words import Line
from indexer.words.cues import PACE, ROW, columns, paragraphs, readable_cues


def texts(lines, until=60):
    return [cue.text.replace("\n", " ") for cue in readable_cues(map(Line._make, lines), until)]


def test_a_cue_is_a_sentence_whatever_the_lines_were():
    lines = [(0, 2, "Dr. Okafor clips the"), (2, 5, "cystic duct. Then we cut"), (5, 7, "it here.")]

    assert texts(lines) == ["Dr. Okafor clips the cystic duct.", "Then we cut it here."]


def test_a_long_sentence_breaks_after_a_clause():
    first = "When the gallbladder is free of the liver bed,"
    second = "we put it into a bag and draw it out through the port at the navel."

    assert texts([(0, 7, f"{first} {second}")]) == [first, second]


def test_a_short_cue_lingers_or_joins_the_next_and_none_waits_through_a_silence():
    lines = [Line(0, 0.3, "Yes."), Line(0.4, 2, "That is the artery."), Line(9, 9.2, "So")]

    assert readable_cues([*lines, Line(20, 20.1, "then")], 20.3) == [
        Line(0, 2, "Yes. That is the artery."),
        Line(9, 10, "So"),
        Line(20, 20.3, "then"),
    ]


def test_other_scripts_keep_their_spacing_and_end_their_sentences():
    stop = "\N{IDEOGRAPHIC FULL STOP}"

    assert texts([(0, 2, "我们夹住"), (2, 6, f"胆囊管{stop}然后切断{stop}")]) == [
        f"我们夹住胆囊管{stop}",
        f"然后切断{stop}",
    ]
    assert texts([(0, 1, "동맥을"), (1, 2, "자릅니다")]) == ["동맥을 자릅니다"]
    assert texts([(0, 6, "यह धमनी है। अब इसे काटिए।")]) == ["यह धमनी है।", "अब इसे काटिए।"]


@pytest.mark.parametrize("seed", range(20))
def test_every_word_stays_in_order_in_two_rows_for_as_long_as_there_is_room(seed):
    random, lines, time = Random(seed), [], 0.0
    known = ["a", "the", "Duct.", "well,", "Why ?", "cholecystectomy", "胆囊管", "x" * 60, "Mr."]
    for _ in range(30):
        start = time + random.choice([0, 0, 0.3, 3])
        time = start + random.uniform(0.1, 3.5)
        lines.append(Line(start, time, " ".join(random.choices(known, k=random.randint(1, 9)))))

    cues = readable_cues(lines, time + 0.2)

    def letters(some):
        return "".join("".join(some).split())

    said = letters(line.text for line in lines)
    assert letters(cue.text for cue in cues) == said == letters(paragraphs(lines))
    for cue, following in pairwise([*cues, Line(time + 0.2, 0, "")]):
        rows = cue.text.split("\n")
        assert len(rows) <= 2
        assert max(map(columns, rows)) <= ROW + 2
        assert cue.start < cue.end <= following.start + 1e-9
        needed = max(sum(map(columns, rows)) / PACE, 1)
        assert cue.end >= min(cue.start + needed, following.start) - 1e-9
