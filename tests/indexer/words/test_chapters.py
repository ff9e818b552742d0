from random import Random

import pytest

from catalog.chapters import ChapterMark, spans_of
from catalog.words import Line
from indexer.words.chapters import Proposer

SUBJECTS = [
    "valve aorta ventricle atrium artery pulse murmur",
    "nephron kidney urine tubule bladder filtration sodium",
    "alveoli bronchus oxygen diaphragm pleura trachea cough",
]


def talk(random, subjects, joints):
    """Two minutes on each."""
    return [
        Line(at, at + 4, f"{joints} {' und '.join(random.sample(words.split(), 3))}.")
        for place, words in enumerate(subjects)
        for at in range(120 * place, 120 * place + 120, 4)
    ]


def proposed(slides, said, duration):
    proposer = Proposer(slides, said)
    starts = proposer.starts(duration)
    names = proposer.names(spans_of(list(map(ChapterMark, starts)), duration))
    return dict(zip(starts, names, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_chapters_start_where_the_subject_changes_and_are_named_by_it(seed):
    said = talk(Random(seed), SUBJECTS, "Aber das ist nicht")

    found = proposed([], said, 360)

    assert list(found) == [0, 120, 240]
    for name, words in zip(found.values(), SUBJECTS, strict=True):
        assert set(name.lower().replace(",", "").split()) <= set(words.split())
    assert not proposed([], talk(Random(seed), SUBJECTS[:1] * 3, "Aber das ist"), 360)


def test_slides_give_their_titles_without_the_logo_and_continued_ones_join():
    titles = {0: "Heart", 30: "Kidney", 60: "Kidney (2)", 90: "Leafed past", 92: "Lungs"}
    slides = [
        Line(span.start, span.end, row)
        for span in spans_of(list(map(ChapterMark, titles)), 120)
        for row in ("City Hospital", "12", titles[span.start], f"A point at {span.start}")
    ]

    assert proposed(slides, [], 120) == {0: "Heart", 30: "Kidney", 92: "Lungs"}
    assert not proposed([], [], 120)
