import numpy as np
import pytest

from indexer.threads.shared_words import StemRows, longest_stems, sharing_most

IDS = np.arange(100)[::-1]


def stem(*rows):
    return StemRows(np.array(rows), among=99)


def test_a_rare_word_joins_and_a_common_or_single_one_does_not():
    rows, points = sharing_most(0, [stem(0), stem(0, 1), stem(*range(50))], IDS, 200)

    assert rows.tolist() == [1, 0]
    assert points == pytest.approx(np.log([[50, 2], [50, 2]]))
    assert not len(sharing_most(0, [stem(0)], IDS, 200)[0])


def test_a_full_thread_keeps_the_shot_and_those_that_share_most():
    rows, _ = sharing_most(0, [stem(1, 2, 3, 4), stem(1, 5, 6, 7)], IDS, 3)

    assert rows.tolist() == [7, 1, 0]


def test_a_long_text_is_known_by_its_longest_stems():
    stems = longest_stems(" ".join(map(str, range(500))) + " Stitches, stitch")

    assert (stems[:2], len(stems)) == (["stitch", "100"], 64)
