"""The tokens that one process has checked since the last change of access."""

from collections.abc import Callable
from functools import lru_cache, partial

from sqlalchemy import Engine, select

from acl.tokens import Credential, authenticate
from catalog.database import consistent_read
from catalog.schema.library import library

_TOKENS_KEPT = 4096


class Credentials:
    """Every revocation raises the revision, so each revision starts with an empty memory."""

    def __init__(self, engine: Engine) -> None:
        self._checker_at = lru_cache(1)(partial(_checker, engine))

    def check(self, revision: int, token: str) -> tuple[int, Credential]:
        """For the revision that a request has read. Also returns the one that it dates from."""
        return self._checker_at(revision)(token)


def _checker(engine: Engine, _revision: int) -> Callable[[str], tuple[int, Credential]]:
    return lru_cache(_TOKENS_KEPT)(partial(_check, engine))


def _check(engine: Engine, token: str) -> tuple[int, Credential]:
    with consistent_read(engine) as connection:
        revision = connection.execute(select(library.c.revision)).scalar_one()
        return revision, authenticate(connection, token)
