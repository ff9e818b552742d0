import numpy as np

from catalog.shared_arrays import SharedArrays


def test_a_change_to_one_copy_reaches_no_other_and_outlives_the_original():
    arrays = {"odd": np.arange(15, dtype=np.uint8).reshape(5, 3), "times": np.arange(10.0)[::2]}
    shared = SharedArrays(arrays)
    first, earlier = shared.copies(), shared.copies()

    first["times"][1], first["odd"][4] = -1, 0
    later = shared.copies()
    del shared

    assert (first["times"].tolist(), first["odd"][4].any()) == ([0, -1, 4, 6, 8], False)
    for name, array in arrays.items():
        assert earlier[name].tolist() == later[name].tolist() == array.tolist()
