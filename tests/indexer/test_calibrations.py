import pytest

from catalog.errors import Refused
from indexer.calibrations import FIRST, NEWEST, calibration_numbered


def test_each_calibration_is_found_by_its_number():
    numbers = range(1, NEWEST.number + 1)
    assert [calibration_numbered(number).number for number in numbers] == list(numbers)
    assert calibration_numbered(1) is FIRST


@pytest.mark.parametrize("number", [0, NEWEST.number + 1])
def test_unknown_calibration_is_refused(number):
    with pytest.raises(Refused, match=f"uses calibration {number},"):
        calibration_numbered(number)
