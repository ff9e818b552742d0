"""The vectors of the texts that users have lately searched for.

Counts, later pages and other filters all bring the same text again. Each user has entries of their
own, or a quick answer would tell that someone else had asked the same.
"""

from collections.abc import Callable
from functools import lru_cache

from catalog.arrays import Floats


@lru_cache(4096)
def embedding_of(text: str, embed: Callable[[str], Floats], _user: str) -> Floats:
    vector = embed(text)
    vector.flags.writeable = False
    return vector
