from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.vocabulary import Level
from catalog.words import Kind
from retrieval.words.withholding import WITHHELD, Stretches, rows_shown
from tests.support.spans import blended, time_of

# The gap before it, its length, its dissolve, and whether it is permitted.
SHOT = st.tuples(st.sampled_from([0, 0, 1]), st.integers(2, 3), st.integers(0, 1), st.booleans())


@settings(max_examples=200)
@given(st.lists(SHOT, min_size=1, max_size=6), st.sampled_from(Kind))
def test_a_stretch_is_shown_exactly_if_one_permitted_span_holds_it_with_its_margins(shots, kind):
    gap, length, blend, permitted = np.array(shots, float).T
    end = np.cumsum(gap + length)
    table = blended(end - length, end, end - blend)
    time = time_of(table, permitted > 0)
    scope = SimpleNamespace(
        view=SimpleNamespace(masks={}),
        contents=SimpleNamespace(whole_shots=table),
        time=lambda _: time,
    )
    spans = time.spans()
    since, until = np.array(np.triu_indices(2 * int(end[-1]) + 3, 1)) / 2

    whole_video = np.tile([0, len(shots)], (len(since), 1))
    kinds = np.full(len(since), kind.number)
    rows = rows_shown(scope, Level.PREVIEW, Stretches(whole_video, since, until, since, kinds))

    for row, first, last in zip(rows, since.clip(gap[0]), until.clip(max=end[-1]), strict=True):
        wide = max(first - kind.margins[0], gap[0]), min(last + kind.margins[1], end[-1])
        is_held = first < last and any(s.start <= wide[0] and wide[1] <= s.end for s in spans)
        assert row == (table.start.searchsorted(first, "right") - 1 if is_held else WITHHELD)
