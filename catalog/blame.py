"""Saying where in the input a refusal arose."""

from collections.abc import Iterator
from contextlib import contextmanager

from catalog.errors import InvalidInput


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put a place, such as a file and a line, in front of a refusal."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from None
