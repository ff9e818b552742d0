import pytest

from catalog.folding import fold


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Crème BRÛLÉE", "creme brulee"),
        ("Cre\u0300me", "creme"),
        ("Straße ŁÓDŹ Ærø İzmir", "strasse lodz aero izmir"),
        ("ΛΈΞΕΙΣ λέξεις", "λεξεισ λεξεισ"),
        ("ﬁbre opti\xadque", "fibre optique"),
        ("مُحَمَّد", "محمد"),
        ("がっこう 한국어 हिन्दी", "がっこう 한국어 हिन्दी"),
    ],
)
def test_case_and_accents_go_and_other_marks_stay(text, folded):
    assert fold(text) == folded


def test_a_pile_of_marks_is_cut_before_it_is_ordered():
    assert len(fold("a" + "\u20d0\u20d2" * 5000)) == 9
