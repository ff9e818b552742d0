"""The threads that one process has worked out. They go when their scope does."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from weakref import WeakKeyDictionary, WeakValueDictionary

from sqlalchemy import Engine

from indexer.threads.memo import Memo
from indexer.threads.recipe import Recipe
from retrieval.contents import Contents
from retrieval.scope import Scope
from retrieval.threads.materials import Materials
from retrieval.threads.stretches import Kind, Locate
from service.threads.settings import load_recipe


@dataclass(frozen=True, slots=True)
class _Kept:
    materials: Materials
    kinds: dict[Kind, tuple[Hashable, Locate]] = field(default_factory=dict)


class LiveThreads:
    def __init__(self, engine: Engine) -> None:
        self.memo = Memo()
        self.recipe_at: Callable[[int], Recipe] = lru_cache(1)(partial(_recipe, engine))
        self._materials = WeakValueDictionary[Contents, Materials]()
        self._kept = WeakKeyDictionary[Scope, _Kept]()

    def of(
        self, scope: Scope, kind: Kind, version: Hashable, make: Callable[[Materials], Locate]
    ) -> Locate:
        """Made again when `version` changes. What `make` returns must not hold on to the scope."""
        contents = scope.contents
        if (kept := self._kept.get(scope)) is None:
            materials = self._materials.get(contents) or Materials(contents, self.memo)
            self._materials[contents] = materials
            kept = self._kept[scope] = _Kept(materials)
        made = kept.kinds.get(kind)
        if made is None or made[0] != version:
            made = kept.kinds[kind] = version, make(kept.materials)
        return made[1]


def _recipe(engine: Engine, _revision: int) -> Recipe:
    """Remembered for a revision, since every change raises it."""
    with engine.connect() as connection:
        return load_recipe(connection)
