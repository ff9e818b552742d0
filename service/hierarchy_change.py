"""Installing a hierarchy or a taught detector, which re-files every shot: all or nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Connection, select, update

from acl.dry_run import AccessState, Impact, dry_run
from acl.policy import Policy
from acl.policy_store import follow_hierarchy, load_policy, policy_under
from acl.users import list_users
from catalog.database import Lock, hold
from catalog.errors import Conflict, Refused
from catalog.hierarchy import Hierarchy
from catalog.schema.library import library as counters
from indexer.concepts.detector import Detector, build_detector
from service.caller import Caller
from service.filing import Filer
from service.library import Library
from service.store.detectors import load_detectors, save_detectors
from service.store.hierarchy import (
    StoredHierarchy,
    delete_other_concepts,
    load_hierarchy,
    save_concepts,
)
from service.store.pins import load_pins
from service.store.segments import load_shot_table
from service.store.videos import load_videos


@dataclass(frozen=True, slots=True)
class HierarchyChange:
    version: int
    added: list[str]
    removed: list[str]
    refiled_shots: int
    impacts: list[Impact]


def apply_hierarchy(
    caller: Caller,
    hierarchy: Hierarchy,
    renames: Mapping[str, str],
    *,
    based_on: int | None,
    is_dry_run: bool,
) -> HierarchyChange:
    """A dry run makes the same change and takes it back, so its figures cannot differ."""
    library = caller.library
    with _rehearsal(library) if is_dry_run else library.changing_content(alone=True) as connection:
        old = load_hierarchy(connection)
        _check_base(connection, old, based_on, caller.actor, is_dry_run)
        renames = _applicable(renames, old.hierarchy)
        kept = _kept_ids(connection, old, hierarchy, renames)
        policy = load_policy(connection).policy
        new_policy = policy_under(policy, hierarchy, renames)
        before = _access_state(connection, policy, old.hierarchy)

        detectors = _kept_detectors(library, connection, old, hierarchy, kept)
        new = StoredHierarchy(
            hierarchy, save_concepts(connection, hierarchy, kept), old.version + 1
        )
        refile_all(library, connection, Filer.of(new, detectors, library.encoder))
        delete_other_concepts(connection, new.ids)

        after = _access_state(connection, new_policy, hierarchy)
        change = HierarchyChange(
            old.version if is_dry_run else new.version,
            [concept.path for concept in hierarchy.concepts if concept.path not in kept],
            [old.hierarchy.concepts[i].path for i in np.flatnonzero(~np.isin(old.ids, new.ids))],
            int(np.count_nonzero(old.ids[before.shots.concept] != new.ids[after.shots.concept])),
            dry_run(before, after, list_users(connection), datetime.now(UTC)),
        )
        if is_dry_run:
            return change
        publish(library, connection, new)
        follow_hierarchy(connection, hierarchy, renames)
        connection.execute(update(counters).values(hierarchy_editor=caller.actor))
        detail = {"added": change.added, "removed": change.removed, "renamed": renames}
        caller.record(connection, "hierarchy.apply", version=new.version, **detail)
        return change


def refile_all(library: Library, connection: Connection, filer: Filer) -> None:
    save_detectors(connection, library.encoder.name, filer.by_concept_id())
    for video in load_videos(connection).values():
        filer.refile(connection, video)


def publish(library: Library, connection: Connection, stored: StoredHierarchy) -> None:
    """Index the new filing before it is committed, so that no search has to wait for it."""
    library.live.index.rebuild(connection, stored.hierarchy, load_videos(connection))
    connection.execute(update(counters).values(hierarchy_version=stored.version))


@contextmanager
def _rehearsal(library: Library) -> Iterator[Connection]:
    """A transaction that is never committed."""
    with library.engine.connect() as connection:
        hold(connection, Lock.FILING)
        yield connection


def _access_state(connection: Connection, policy: Policy, hierarchy: Hierarchy) -> AccessState:
    videos = load_videos(connection).values()
    held = [video.id for video in videos if video.held]
    return AccessState(policy, hierarchy, load_shot_table(connection, hierarchy, videos), held)


def _check_base(
    connection: Connection, old: StoredHierarchy, based_on: int | None, actor: str, is_dry_run: bool
) -> None:
    editor = connection.scalar(select(counters.c.hierarchy_editor))
    is_blind = based_on is None and editor not in (None, actor) and not is_dry_run
    if is_blind or based_on not in (None, old.version):
        raise Conflict(
            f"the hierarchy is now at version {old.version}, by {editor or 'default'}. Read it "
            f"with `shotbase concepts show`, then apply yours with --based-on {old.version}."
        )


def _applicable(renames: Mapping[str, str], old: Hierarchy) -> dict[str, str]:
    """A file keeps its `was:` lines after they have taken effect."""
    return {was: now for was, now in renames.items() if was in old and now not in old}


def _kept_ids(
    connection: Connection, old: StoredHierarchy, new: Hierarchy, renames: Mapping[str, str]
) -> dict[str, int]:
    """By new path. Refuses to drop a concept that a pin names."""
    pinned = {stored.pin.label for stored in load_pins(connection)}
    kept = {}
    for position, concept in enumerate(old.hierarchy.concepts):
        path = renames.get(concept.path, concept.path)
        if path in new:
            kept[path] = int(old.ids[position])
        elif position in pinned:
            raise Refused(
                f'"{concept.path}" cannot go while pins name it. Remove them first, or say '
                f"`was: {concept.path}` on the concept that takes its place."
            )
    return kept


def _kept_detectors(
    library: Library,
    connection: Connection,
    old: StoredHierarchy,
    new: Hierarchy,
    kept: Mapping[str, int],
) -> dict[int, Detector]:
    """What a concept was taught outlives new descriptions, but not new example pictures."""
    stored = load_detectors(connection, library.encoder.name)
    old_concepts = dict(zip(old.ids.tolist(), old.hierarchy.concepts, strict=True))
    detectors = {}
    for concept in new.concepts:
        concept_id = kept.get(concept.path)
        if concept_id in stored and concept.examples == old_concepts[concept_id].examples:
            described = build_detector(replace(concept, examples=()), library.encoder)
            detectors[concept_id] = replace(stored[concept_id], descriptions=described.descriptions)
    return detectors
