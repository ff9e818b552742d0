from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.storage.locations import ObjectPath, names_below, parse_location, stored_location
from service.store.job_requests import quoted_path, unquoted_path
from service.store.staging import part_bytes
from service.use_cases.mining.uploads import MAX_UPLOAD_BYTES


@given(st.text("ab/. %+?#é\n", min_size=1, max_size=10))
def test_a_key_is_kept_to_the_letter(key):
    top, path = ObjectPath("s3://bucket"), ObjectPath(f"s3://bucket/{key}")

    assert (path.bucket, path.key) == ("bucket", key)
    assert path == path.parent / path.name == stored_location(bytes(path))
    assert path == unquoted_path(quoted_path(path))
    assert names_below(path, top) == key.split("/")


def test_a_folder_holds_only_what_lies_below_it():
    assert (
        names_below(parse_location("s3://abc/talks-2/a"), parse_location("S3://abc/talks/")) is None
    )
    assert names_below(Path("/abc/a"), parse_location("s3://abc")) is None
    assert names_below(Path("/abc/a"), Path("/")) == ["abc", "a"]


@pytest.mark.parametrize(
    "text", ["s3://", "s3:///a", "s3://a b/c", "s3://abc/\udcff", "s3://abc/" + "é" * 513]
)
def test_a_malformed_address_is_refused(text):
    with pytest.raises(InvalidInput, match="bucket"):
        parse_location(text)


@given(st.integers(1, MAX_UPLOAD_BYTES) | st.just(MAX_UPLOAD_BYTES))
def test_parts_are_within_the_limits_of_s3_and_of_a_request(size):
    assert 5 << 20 <= part_bytes(size) < 30 << 20
    assert size <= 10_000 * part_bytes(size)
