"""The contents and the policy at one revision, and the scopes compiled from them."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from sqlalchemy import Engine

from acl.credentials import Credentials
from acl.policy import Policy, Principal
from acl.policy_store import load_policy, policy_digest
from acl.view import View
from catalog.database import consistent_read
from catalog.revision import read_revisions
from retrieval.contents import Contents
from retrieval.scope import Scope, SelectionRoom
from retrieval.views import Views, views_kept
from service.store.live_index import LiveIndex

Seen: TypeAlias = Callable[[Contents, View], Contents]
"""Puts what a view leaves of partly hidden shots in their place."""


class State:
    def __init__(self, contents: Contents, policy: Policy, seen: Seen, views: Views) -> None:
        self.contents = contents
        self.policy = policy
        self._audience = lru_cache(4096)(policy.audience)
        shots = len(contents.shots)
        compile_scope = partial(_compile, contents, policy, seen, views, SelectionRoom(shots))
        self._scope = lru_cache(views_kept(shots))(compile_scope)
        self._served = WeakValueDictionary[Principal, Scope]()

    def scope(self, principal: Principal) -> Scope:
        audience = self._audience(principal)
        scope = self._scope(audience)
        while not scope.view.holds_at(datetime.now(UTC)):
            self._scope.cache_clear()
            scope = self._scope(audience)
        self._served[principal] = scope
        return scope

    def recall(self, principal: Principal) -> Scope | None:
        """The same, if that takes no compiling."""
        scope = self._served.get(principal)
        return scope if scope and scope.view.holds_at(datetime.now(UTC)) else None


class Loaded(NamedTuple):
    revision: int
    content_revision: int
    policy_digest: bytes | None
    state: State


class LiveState:
    """Loads the state when first asked, and again whenever the revision has moved."""

    def __init__(self, engine: Engine, index_folder: Path, seen: Seen) -> None:
        self._seen, self._views = seen, Views()
        self.index = LiveIndex(engine, index_folder, on_rebuilt=self._swap_index)
        self.credentials = Credentials(engine)
        self._engine = engine
        self._loaded: Loaded | None = None
        self._loading = threading.Lock()

    def at(self, revision: int) -> Loaded:
        """The state at the revision that a request has just read, or at a later one."""
        return self.recall(revision) or self._load()

    def recall(self, revision: int) -> Loaded | None:
        """The same, if that takes no loading."""
        loaded = self._loaded
        return loaded if loaded and loaded.revision == revision else None

    def contents(self) -> Contents:
        """As they are now, for work on the whole library."""
        return self._load().state.contents

    def _swap_index(self) -> None:
        if self._loaded:
            self._load(new_index=True)

    def _load(self, *, new_index: bool = False) -> Loaded:
        with self._loading, consistent_read(self._engine) as connection:
            revision, content_revision = read_revisions(connection)
            old = None if new_index else self._loaded
            if old and old.revision == revision:
                return old
            digest = policy_digest(connection)
            kept = old.state.policy if old and old.policy_digest == digest else None
            policy = kept or load_policy(connection).policy
            if not old or old.content_revision != content_revision:
                state = State(self.index.contents(connection), policy, self._seen, self._views)
            elif old.state.policy != policy:
                state = State(old.state.contents, policy, self._seen, self._views)
            else:
                state = old.state
            self._loaded = Loaded(revision, content_revision, digest, state)
            return self._loaded


def _compile(
    contents: Contents,
    policy: Policy,
    seen: Seen,
    views: Views,
    room: SelectionRoom,
    audience: Principal,
) -> Scope:
    view = views.view(contents.table, policy, audience, datetime.now(UTC))
    return Scope(seen(contents, view), view, room)
