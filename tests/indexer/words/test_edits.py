from itertools import pairwise
from random import Random

import pytest

from catalog.words import Edit, Line, Origin, Track
from indexer.words.edits import keeping_edits, with_edits
from indexer.words.replacing import Replacement


def speech(*lines):
    return Track(Origin.SPEECH, "", [Line(*line) for line in lines])


def replaced(term, by, *lines, may_join=True):
    track = speech(*lines)
    edits, places = Replacement(term, by).within(track.lines, lambda _: may_join)
    return with_edits(track, edits).lines, places


@pytest.mark.parametrize(
    ("term", "by", "text", "expected", "places"),
    [
        ("duck", "duct", "Duck, a duck's ducks", "Duct, a duct's ducks", 2),
        ("mri", "MRI", "an mri and an MRI", "an MRI and an MRI", 1),
        ("ph", "pH", "Ph is low", "pH is low", 1),
        ("cystic", "cystic duct", "Cystic duct, cystic", "Cystic duct, cystic duct", 1),
        ("c++", r"\1 .*", "c or c++", r"c or \1 .*", 1),
        ("a b", "x", "a\nb, a. b", "x, a. b", 1),
        ("胆管", "胆囊管", "夹住胆管了", "夹住胆囊管了", 1),
    ],
)
def test_whole_words_are_replaced_in_any_case(term, by, text, expected, places):
    assert replaced(term, by, (0, 1, text)) == ([(0, 1, expected)], places)


def test_a_term_across_two_lines_joins_them_unless_that_is_forbidden():
    lines = (0, 1, "the sister"), (1.2, 2, "duck is here"), (2, 3, "sister"), (9, 10, "duck")

    assert replaced("sister duck", "cystic duct", *lines) == (
        [(0, 2, "the cystic duct is here"), *lines[2:]],
        1,
    )
    assert replaced("sister duck", "cystic duct", *lines, may_join=False) == (list(lines), 0)
    assert replaced("cystic", "cystic duct", (0, 1, "cystic"), (1, 2, "duct"))[1] == 0


@pytest.mark.parametrize("seed", range(20))
def test_a_reading_with_other_breaks_keeps_the_edits_and_each_word_once(seed):
    random = Random(seed)

    def reading(mark):
        cuts = [0, *sorted(random.sample(range(1, 60), 25)), 60]
        spans = pairwise(cuts)
        return speech(*((a, b, " ".join(f"{mark}{n}" for n in range(a, b))) for a, b in spans))

    old, new = reading("o"), reading("n")
    edits = [Edit(x, x._replace(text=x.text.upper())) for x in random.sample(old.lines, 2)]

    [kept] = keeping_edits([new], [with_edits(old, edits)], [speech(*(e.before for e in edits))])

    words = " ".join(line.text for line in kept.lines).split()
    assert [int(word[1:]) for word in words] == list(range(60))
    assert {edit.after for edit in edits} <= set(kept.lines)
    assert any(word[0] == "n" for word in words)
