"""The tokens that one process has checked since the last change of access."""

from datetime import UTC, datetime

from sqlalchemy import Engine

from acl.tokens import Credential, authenticate
from catalog.database import consistent_read
from catalog.revision import read_revisions

_TOKENS_KEPT = 50_000


class Credentials:
    """Every revocation raises the revision, so each revision starts with an empty memory."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._checked: tuple[int, dict[str, Credential]] = (-1, {})

    def check(self, revision: int, token: str) -> tuple[int, Credential]:
        """For the revision that a request has read. Also returns the one that it dates from."""
        if credential := self.recall(revision, token):
            return revision, credential
        with consistent_read(self._engine) as connection:
            revision, credential = read_revisions(connection)[0], authenticate(connection, token)
        checked = self._checked
        if checked[0] != revision or len(checked[1]) >= _TOKENS_KEPT:
            checked = self._checked = revision, {}
        checked[1][token] = credential
        return revision, credential

    def recall(self, revision: int, token: str) -> Credential | None:
        """Not one that has expired, which a sign-in at the provider may have extended."""
        checked_at, credentials = self._checked
        known = credentials.get(token) if checked_at == revision else None
        return None if known and known.has_expired(datetime.now(UTC)) else known

    def is_familiar(self, token: str) -> bool:
        """Whether it held when last checked, which says nothing of now."""
        return token in self._checked[1]
