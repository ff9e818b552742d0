import pytest

from retrieval.query.names import stems_of
from retrieval.query.text import threshold_for


@pytest.mark.parametrize(
    ("text", "threshold"),
    [
        ("a man who walks his old dog through deep snow", 0.05),
        ("island seen from high above through thin white clouds", 0.05),
        ("Why does the old dog walk through deep snow", 0.07),
        ("¿Cómo se hace la paella con pollo y conejo", 0.07),
        ("Où se trouve la plus grande grotte du pays", 0.07),
        ("the old dog walks through deep snow, but why?", 0.07),
    ],
)
def test_a_long_description_is_met_halfway_but_a_question_is_not(text, threshold):
    assert threshold_for(text, stems_of(text)) == pytest.approx(threshold)
