import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.words import Line, Origin, Track
from indexer.words.passages import passages_of


def cut(*lines, origin=Origin.SPEECH):
    return passages_of(Track(origin, "", [Line(*line) for line in lines]))


def test_a_passage_starts_at_each_sentence_and_lasts_as_long_as_its_lines():
    first, second, third = cut(
        (0, 4, "The dose is 2.5 mg for an adult\nand half"),
        (4, 8, "for a child. Is it safe?"),
        (9, 12, "Yes, unless the kidneys are failing."),
    )

    assert first == (0, 8, 0, "The dose is 2.5 mg for an adult and half for a child.")
    assert second[:2] == (4, 12)
    assert 6 < second.moment < 6.5
    assert second.text == f"Is it safe? {third.text}"


@pytest.mark.parametrize("stop", [". ", "?) ", "。", "。」", "। ", "\N{ARABIC FULL STOP} "])
def test_a_sentence_ends_in_any_script(stop):
    sentences = [f"{letter * 30}{stop}" for letter in "ab"]

    found = cut((0, 4, "".join(sentences).strip()))

    assert [one.text for one in found] == [sentence.strip() for sentence in sentences]


def test_no_passage_spans_a_pause_or_two_slides():
    lines = (0, 2, "Good"), (0, 2, "morning"), (20, 22, "everyone"), (30, 32, "♪ 1 ♪")

    for origin in Origin.SPEECH, Origin.SLIDES:
        assert [one.text for one in cut(*lines, origin=origin)] == ["Good morning", "everyone"]


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9), st.sampled_from(["", ".", "。"]))),
    st.sampled_from([Origin.ADDED, Origin.SLIDES]),
)
def test_every_word_is_in_a_passage_and_within_the_time_of_each_that_holds_it(shapes, origin):
    lines = [
        Line(start, start + length, f"<word {number}>{stop}")
        for number, (start, length, stop) in enumerate(shapes)
    ]
    passages = cut(*lines, origin=origin)

    assert all(one.start <= one.moment < one.end and one.size < 250 for one in passages)
    for line in lines:
        holding = [one for one in passages if line.text in one.text]
        assert holding
        assert all(one.start <= line.start and line.end <= one.end for one in holding)
