"""The vectors of the texts that users search for.

Counts, later pages and other filters all bring the same text again, so the latest are kept. Each
user has entries of their own, or a quick answer would tell that someone else had asked the same.
"""

from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache

from catalog.arrays import Floats
from catalog.priority import SOMEONE_WAITS, yielding_threads

# One run of a model uses every core, so more at once would only crowd out shorter requests.
_models = yielding_threads(1, "models", SOMEONE_WAITS)


def embedding_of(text: str, embed: Callable[[str], Floats], user: str = "") -> Future[Floats]:
    kept = _started(text, embed, user)
    if kept.done() and kept.exception():
        _started.cache_clear()
        return _started(text, embed, user)
    return kept


@lru_cache(4096)
def _started(text: str, embed: Callable[[str], Floats], _user: str) -> Future[Floats]:
    return _models.submit(embed, text)
