from types import SimpleNamespace

import numpy as np
import pytest

from catalog.vocabulary import Space
from retrieval.query.likest import Likest
from retrieval.ranking import Example, Ranking

SIZE = 100_000
SCORES = np.linspace(1, 0, SIZE)


@pytest.mark.parametrize(("least", "scans"), [(0.99, 1), (0.5, 2), (-np.inf, 2)])
def test_a_page_and_all_the_matches_share_a_scan_where_they_are_few(monkeypatch, least, scans):
    depths = []

    def rank(_selection, _example, count):
        depths.append(count)
        return Ranking(np.arange(SIZE), SCORES).take(slice(count))

    monkeypatch.setattr("retrieval.query.likest.rank", rank)
    likest = Likest(SimpleNamespace(size=SIZE), Example(Space.SEMANTIC, np.ones(1)), least=least)

    assert likest.best(10, exact=True).rows.tolist() == list(range(10))
    assert len(likest.best(SIZE, exact=True).rows) == np.count_nonzero(least <= SCORES)
    assert len(likest.best(500, exact=False).rows) == 500
    assert len(depths) == scans
