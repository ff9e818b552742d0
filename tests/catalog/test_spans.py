import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from catalog.spans import covered, overlapped
from catalog.vocabulary import Span

spans = st.builds(lambda a, n: Span(a, a + n), st.integers(0, 12), st.integers(1, 6))


@given(st.lists(spans, max_size=5), st.lists(spans, max_size=6))
def test_overlap_and_cover_agree_with_counting_seconds(shots, pinned):
    seconds = {second for span in pinned for second in range(*span)}
    bounds = np.array(shots, float).reshape(-1, 2)
    assert overlapped(bounds, pinned).tolist() == [bool(seconds & {*range(*s)}) for s in shots]
    assert covered(bounds, pinned).tolist() == [seconds >= {*range(*s)} for s in shots]
