"""The threads that one process has worked out. They go when their scope does."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from weakref import WeakKeyDictionary, WeakValueDictionary

from sqlalchemy import Engine

from indexer.threads.memo import Memo
from indexer.threads.options import ThreadOptions
from retrieval.contents import Contents
from retrieval.scope import Scope
from retrieval.threads.inputs import ThreadInputFactory
from retrieval.threads.windows import Locate, ThreadKind
from service.threads.settings import load_options


@dataclass(frozen=True, slots=True)
class _Kept:
    factory: ThreadInputFactory
    kinds: dict[ThreadKind, tuple[Hashable, Locate]] = field(default_factory=dict)


class LiveThreads:
    def __init__(self, engine: Engine) -> None:
        self.memo = Memo()
        self.options_at: Callable[[int], ThreadOptions] = lru_cache(1)(partial(_options, engine))
        self._factories = WeakValueDictionary[Contents, ThreadInputFactory]()
        self._kept = WeakKeyDictionary[Scope, _Kept]()

    def of(
        self,
        scope: Scope,
        kind: ThreadKind,
        version: Hashable,
        make: Callable[[ThreadInputFactory], Locate],
    ) -> Locate:
        """Made again when `version` changes. What `make` returns must not hold on to the scope."""
        contents = scope.contents
        if (kept := self._kept.get(scope)) is None:
            factory = self._factories.get(contents) or ThreadInputFactory(contents, self.memo)
            self._factories[contents] = factory
            kept = self._kept[scope] = _Kept(factory)
        made = kept.kinds.get(kind)
        if made is None or made[0] != version:
            made = kept.kinds[kind] = version, make(kept.factory)
        return made[1]


def _options(engine: Engine, _revision: int) -> ThreadOptions:
    """Remembered for a revision, since every change raises it."""
    with engine.connect() as connection:
        return load_options(connection)
