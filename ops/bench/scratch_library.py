"""A benchmark's vectors as a real library, in a data folder of its own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from acl.passwords import generate_password, hash_password
from acl.policy import Policy, Role, Rule
from acl.policy_store import load_policy, save_policy
from acl.users import add_user
from catalog.arrays import Ints
from catalog.hierarchy import ROOT, UNSORTED, Concept, Hierarchy
from catalog.settings import Settings
from catalog.vocabulary import Progress
from ops.bench.generated_videos import (
    SHOT_SECONDS,
    add_generated,
    certain_labels,
    generated_video,
)
from ops.bench.index.vectors import Library as Vectors
from ops.wiring import open_library
from service.library import Library
from service.store.hierarchy import delete_other_concepts, save_concepts
from shotbase.v1.types_pb2 import Shot

SHOTS_PER_VIDEO = 500


@contextmanager
def scratch_library() -> Iterator[Library]:
    """On an embedded PostgreSQL, so that the user's own library is never touched."""
    with TemporaryDirectory(prefix="shotbase-bench-") as folder:
        settings = replace(Settings.from_environment(), data=Path(folder), database_url=None)
        with open_library(settings) as library:
            yield library


def fill(library: Library, vectors: Vectors, progress: Progress) -> Hierarchy:
    """Store and index the vectors, under their own hierarchy in place of the default one."""
    paths: list[str] = []
    for position, parent in enumerate(vectors.parents):
        paths.append(f"c{position}" if parent == ROOT else f"{paths[parent]}/c{position}")
    hierarchy = Hierarchy([*map(Concept, paths), Concept(UNSORTED), Concept("tag", is_tag=True)])
    with library.changing_content(alone=True) as connection:
        delete_other_concepts(connection, save_concepts(connection, hierarchy, kept={}))
    for first in range(0, len(vectors.vectors), SHOTS_PER_VIDEO):
        add_rows(library, hierarchy, vectors.take(slice(first, first + SHOTS_PER_VIDEO)), first)
        progress(first / len(vectors.vectors))
    with library.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")  # else autovacuum would run during the timing
        connection.exec_driver_sql("CHECKPOINT")
    library.live.index.rebuild_soon()
    library.live.index.wait()
    return hierarchy


def add_rows(library: Library, hierarchy: Hierarchy, vectors: Vectors, first_row: int) -> None:
    """One video, named by its first row."""
    labels = certain_labels(hierarchy, vectors.concept)
    add_generated(library, str(first_row), generated_video(vectors.vectors), labels)


def rows_of(hits: Iterable[Shot]) -> Ints:
    return np.array([int(hit.video) + hit.start // SHOT_SECONDS for hit in hits], np.int64)


def enrol(library: Library, name: str, rules: Iterable[Rule]) -> str:
    """A user with a role of the same name that has these rules. Returns the password."""
    password = generate_password()
    with library.engine.begin() as connection:
        policy = load_policy(connection).policy
        own = (replace(rule, roles=(name,)) for rule in rules)
        save_policy(connection, Policy((*policy.roles, Role(name)), (*policy.rules, *own)))
        add_user(connection, name, [name], hash_password(password))
    return password
