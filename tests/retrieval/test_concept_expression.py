from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.hierarchy import Concept, Hierarchy
from catalog.shot_table import bit_sets
from retrieval.concept_expression import clarity, parse_expression, satisfying

HIERARCHY = Hierarchy([*map(Concept, ["a", "a/b", "c", "unsorted"]), Concept("t", is_tag=True)])
FILED = np.array([0, 1, 2, 3, 0, 1, 2, 3])
TAGGED = np.arange(8) >= 4
SCORES = np.zeros((5, 8))
SCORES[0], SCORES[2] = [0.9, 0.8, 0.5, 0, 0.7, 0.6, 0, 0], [0, 0.4, 0.9, 0, 0, 0, 0.3, 0]
CONTENTS = SimpleNamespace(
    hierarchy=HIERARCHY,
    shots=SimpleNamespace(concept=FILED, tags=bit_sets(np.outer(TAGGED, HIERARCHY.is_tag))),
    scores=SCORES.__getitem__,
)

EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "c", "t"]),
    lambda inner: (
        st.builds("not {}".format, inner)
        | st.builds("({})".format, inner)
        | st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=8,
)


def rows(text):
    return np.flatnonzero(satisfying(CONTENTS, parse_expression(text, HIERARCHY))).tolist()


@given(EXPRESSIONS)
def test_operators_bind_as_in_python(text):
    truths = [{"a": at < 2, "c": at == 2, "t": tag} for at, tag in zip(FILED, TAGGED, strict=True)]

    assert rows(text.upper()) == [row for row, names in enumerate(truths) if eval(text, names)]


def test_a_tilde_reaches_shots_that_are_filed_elsewhere():
    assert rows("a and c") == []
    assert rows("~a and ~c") == [1, 2]


def test_the_end_of_a_path_names_a_concept_unless_several_have_it():
    hierarchy = Hierarchy([*map(Concept, ["a", "a/b", "a/c", "c", "c/b", "unsorted"])])

    assert rows("B") == rows("a/b") == [1, 5]
    assert parse_expression("c", hierarchy).position == hierarchy.position("c")
    with pytest.raises(InvalidInput, match="Use one of: a/b, c/b"):
        parse_expression("b", hierarchy)


def test_the_clearest_case_is_clear_in_every_part():
    scores = clarity(CONTENTS, parse_expression("a and not c", HIERARCHY))

    assert scores[:3] == pytest.approx([0.9, 0.6, 0.1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a and", "character 6: expected a concept, but it ends"),
        ("a c", 'character 3: expected "and", "or" or the end, but found "c"'),
        ("(a or c", 'character 8: expected "and", "or" or ")"'),
        ("a or or c", 'character 6: expected a concept, but found "or"'),
        ("t and a/bb", 'character 7: no concept "a/bb". Did you mean "a/b"?'),
        ("(" * 900 + "a", "character 18: brackets"),
        ("not " * 400 + "a", "16 deep at most"),
        (" or ".join("a" * 33), "32 concepts at most"),
        ("a" * 2001, "2,000 characters at most"),
    ],
    ids=range(9),
)
def test_an_error_names_its_place(text, message):
    with pytest.raises(InvalidInput) as refusal:
        parse_expression(text, HIERARCHY)

    assert message in str(refusal.value)
