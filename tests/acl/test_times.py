from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acl.times import format_moment, format_seconds, parse_moment, parse_seconds
from catalog.errors import InvalidInput


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90", 90),
        ("90s", 90),
        ("1:30", 90),
        ("90:00", 5400),
        ("00:01:30.5", 90.5),
        ("00:01:30,500", 90.5),
        ("1:01:08.04", 3668.04),
    ],
)
def test_times_in_a_video(text, seconds):
    assert parse_seconds(text) == seconds


@pytest.mark.parametrize(
    "text", ["-1", "nan", "inf", "1,500", "1:75", "1:5", "1:75:00", "0:1:30:12"]
)
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(InvalidInput, match="not a time"):
        parse_seconds(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2030-06-30", "2030-6-30", "2030/06/30", "30 June 2030", "jun 30, 2030"),
        *("2030-06-30T00:00:00Z", "2030-06-30 02:00+02:00", "2030-06-30 00:00 UTC"),
    ],
)
def test_a_bare_date_is_midnight_utc(text):
    assert parse_moment(text) == datetime(2030, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["01/02/2030", "30.06.2030", "2030-06-30 17:00", "2030-02-30", "0001-01-01T00:00+02:00"]
)
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(InvalidInput, match=r"year-month-day|time zone"):
        parse_moment(text)


@given(st.floats(1e-9, 1e8), st.datetimes(timezones=st.just(UTC)))
def test_what_is_written_reads_back_exactly(seconds, moment):
    assert parse_seconds(format_seconds(seconds)) == seconds
    assert parse_moment(format_moment(moment)) == moment
