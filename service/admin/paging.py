"""Pages of administrators' lists."""

import re

from catalog.errors import InvalidInput

DEFAULT_PAGE = 100
MAX_PAGE = 1000


def page_size(asked: int) -> int:
    return min(asked or DEFAULT_PAGE, MAX_PAGE)


def last_id(token: str) -> int | None:
    """For a list by falling id, whose page token is the last id of the page before."""
    if not re.fullmatch(r"[0-9]{0,18}", token):
        raise InvalidInput("the page token is not one that this call gave")
    return int(token) if token else None
