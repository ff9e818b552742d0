"""Installing a hierarchy, calibration or detector, which re-files every shot: all or nothing."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from acl.coverage import Placement
from acl.dry_run import Impact, dry_run
from acl.policy_store import follow_hierarchy, load_policy, policy_under
from acl.users import list_users
from acl.view import AccessState
from catalog.arrays import Ints
from catalog.database import consistent_read
from catalog.default_changes import with_newest_defaults
from catalog.errors import Conflict, Refused
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable
from indexer.calibrations import NEWEST
from indexer.concepts.detector import Detector, revise_detector
from indexer.concepts.encoder import Encoder
from service.store import jobs
from service.store.attended_jobs import AttendedJob, attended_job, running_job
from service.store.hierarchy import (
    StoredHierarchy,
    delete_other_concepts,
    hierarchy_editor,
    hierarchy_version,
    load_hierarchy,
    save_concepts,
    set_hierarchy_version,
)
from service.store.next_filings import next_hierarchy
from service.store.pins import StoredPin, by_video, load_pins
from service.use_cases.actor import Actor
from service.use_cases.curating.refiling import Filed, Recalibration, Refiling
from service.use_cases.curating.switching import switching
from service.use_cases.filing import Filer
from service.use_cases.live_state import LiveState
from service.use_cases.models import Models

_CHANGE, _DRY_RUN = "hierarchy", "dry_run"  # the stages of their jobs
_INDEXING = "building the index"  # what a change's job says in its last step
_POLL_SECONDS = 0.1


class RefilingStatus(NamedTuple):
    stage: str = ""  # "dry_run", or "filing" and then "indexing"
    progress: float = 0


@dataclass(frozen=True, slots=True)
class HierarchyChange:
    version: int
    added: list[str]
    removed: list[str]
    refiled_shots: int
    impacts: list[Impact]
    shots: ShotTable = field(compare=False, repr=False)  # as they are filed afterwards


class _Plan(NamedTuple):
    hierarchy: Hierarchy
    renames: Mapping[str, str]
    calibration: int


def apply_hierarchy(
    engine: Engine,
    models: Models,
    live: LiveState,
    actor: Actor,
    hierarchy: Hierarchy,
    renames: Mapping[str, str],
    *,
    based_on: int | None,
    is_dry_run: bool,
) -> HierarchyChange:
    def plan(connection: Connection, old: StoredHierarchy) -> _Plan:
        _check_base(connection, old, based_on, actor.name, is_dry_run)
        return _Plan(hierarchy, _applicable(renames, old.hierarchy), old.calibration)

    return _change(engine, models, live, actor, "the hierarchy", plan, is_dry_run)


def adopt_calibration(
    engine: Engine, models: Models, live: LiveState, actor: Actor, *, is_dry_run: bool
) -> HierarchyChange:
    """The newest, with the default descriptions that it was measured with."""

    def plan(_connection: Connection, old: StoredHierarchy) -> _Plan:
        if old.calibration == NEWEST.number:
            raise Refused(f"the library already has the newest calibration, {NEWEST.number}")
        return _Plan(with_newest_defaults(old.hierarchy), {}, NEWEST.number)

    return _change(engine, models, live, actor, f"calibration {NEWEST.number}", plan, is_dry_run)


def _change(
    engine: Engine,
    models: Models,
    live: LiveState,
    actor: Actor,
    what: str,
    plan: Callable[[Connection, StoredHierarchy], _Plan],
    is_dry_run: bool,
) -> HierarchyChange:
    """A dry run ends with its request. A change outlasts its own."""
    running = (
        attended_job(engine, _DRY_RUN, what, is_kept=False)
        if is_dry_run
        else _changing(engine, actor, what)
    )
    with running as job:
        with consistent_read(engine) as connection:
            current = models.filer(connection)
            old = current.stored
            hierarchy, renames, calibration = plan(connection, old)
            is_recalibrated = calibration != old.calibration
            pins = load_pins(connection)
            kept = _kept_ids(old, hierarchy, renames, pins)
            policy = load_policy(connection).policy
            new_policy = policy_under(policy, hierarchy, renames)
            detectors = _kept_detectors(models.served(), current, hierarchy, kept)
            filed = Filed.read(connection, old.hierarchy, live.contents(), models.settings.data)

            # Until they are saved, new concepts have negative ids, which no row has.
            ids = np.array([kept.get(c.path, -1 - i) for i, c in enumerate(hierarchy.concepts)])
            new = StoredHierarchy(hierarchy, ids, old.version + 1, calibration)
            filer = Filer.of(new, detectors, models.served())
            kind = Recalibration if is_recalibrated else Refiling
            refiling = kind(connection, filed, pins, current.difference(filer), filer)
            if is_dry_run:
                after = _foresee(models, actor, refiling, job)
            else:
                after = refiling.carry_out(engine, job.report)
            users = list_users(connection)

        held = [video.id for video in filed.videos.values() if video.held]
        placement = Placement.of(filed.videos.values())
        change = HierarchyChange(
            old.version if is_dry_run else new.version,
            [concept.path for concept in hierarchy.concepts if concept.path not in kept],
            [old.hierarchy.concepts[i].path for i in np.flatnonzero(~np.isin(old.ids, new.ids))],
            int(np.count_nonzero(old.ids[filed.shots.concept] != new.ids[after.concept])),
            dry_run(
                AccessState(policy, old.hierarchy, filed.shots, held, by_video(pins), placement),
                AccessState(
                    new_policy, hierarchy, after, held, refiling.renumbered_pins(), placement
                ),
                users,
                datetime.now(UTC),
            ),
            after,
        )
        if is_dry_run:
            return change

        def save(connection: Connection) -> Ints:
            still_kept = _kept_ids(old, hierarchy, renames, load_pins(connection))  # pins went on
            delete_other_concepts(
                connection, ids := save_concepts(connection, hierarchy, still_kept)
            )
            return ids

        with _taking_effect(engine, live, job, refiling, save) as connection:
            detail = {"version": new.version, "added": change.added}
            if is_recalibrated:
                set_hierarchy_version(connection, new.version, calibration=calibration)
                actor.record(connection, "calibration.adopt", calibration=calibration, **detail)
            else:
                set_hierarchy_version(connection, new.version, hierarchy_editor=actor.name)
                detail |= {"removed": change.removed, "renamed": renames}
                actor.record(connection, "hierarchy.apply", **detail)
            follow_hierarchy(connection, hierarchy, renames)
    return change


def adopt_detector(
    engine: Engine,
    models: Models,
    live: LiveState,
    actor: Actor,
    taught_from: Filer,
    position: int,
    detector: Detector,
) -> None:
    old = taught_from.stored
    path = old.hierarchy.concepts[position].path
    with _changing(engine, actor, f"the detector of {path}") as job:
        with consistent_read(engine) as connection:
            if hierarchy_version(connection) != old.version:
                raise Conflict("the hierarchy changed during the training; try again")
            new = replace(old, version=old.version + 1)
            detectors = taught_from.by_concept_id() | {int(old.ids[position]): detector}
            filer = Filer.of(new, detectors, models.served())
            filed = Filed.read(connection, old.hierarchy, live.contents(), models.settings.data)
            pins, difference = load_pins(connection), taught_from.difference(filer)
            refiling = Refiling(connection, filed, pins, difference, filer)
            refiling.carry_out(engine, job.report)
        with _taking_effect(engine, live, job, refiling, lambda _: old.ids) as connection:
            set_hierarchy_version(connection, new.version)
            actor.record(connection, "concept.train", concept=path)


@contextmanager
def _changing(engine: Engine, actor: Actor, what: str) -> Iterator[AttendedJob]:
    """A second change is refused at once: it would wait for minutes, and then be out of date."""
    if running_job(engine, jobs.of_stage(_CHANGE)):
        raise Conflict("another change of the hierarchy is under way; try again when it ends")
    with attended_job(engine, _CHANGE, what) as job, next_hierarchy(engine):
        actor.stop_if_gone()  # it may have waited long for others to finish
        yield job


@contextmanager
def _taking_effect(
    engine: Engine,
    live: LiveState,
    job: AttendedJob,
    refiling: Refiling,
    save: Callable[[Connection], Ints],
) -> Iterator[Connection]:
    """From here on it cannot be cancelled."""
    job.report(1, _INDEXING)
    with switching(engine, live.index, refiling, save) as connection:
        yield connection
        job.finish(connection, "every shot was filed again")


def _foresee(models: Models, actor: Actor, refiling: Refiling, job: AttendedJob) -> ShotTable:
    def progress(fraction: float) -> None:
        actor.stop_if_gone()
        job.report(fraction)

    return refiling.foresee(refiling.filer.scorer.reference, progress)


def _check_base(
    connection: Connection,
    old: StoredHierarchy,
    based_on: int | None,
    editing: str,
    is_dry_run: bool,
) -> None:
    editor = hierarchy_editor(connection)
    is_blind = based_on is None and editor not in (None, editing) and not is_dry_run
    if is_blind or based_on not in (None, old.version):
        raise Conflict(
            f"the hierarchy is now at version {old.version}, by {editor or 'default'}. "
            "On the command line, edit what `shotbase concepts show` prints, or replace it with "
            f"--based-on {old.version}."
        )


def _applicable(renames: Mapping[str, str], old: Hierarchy) -> dict[str, str]:
    """A file keeps its `was:` lines after they have taken effect."""
    return {was: now for was, now in renames.items() if was in old and now not in old}


def _kept_ids(
    old: StoredHierarchy, new: Hierarchy, renames: Mapping[str, str], pins: Sequence[StoredPin]
) -> dict[str, int]:
    """By new path. Refuses to drop a concept that a pin names."""
    pinned = {stored.pin.label for stored in pins}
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
    encoder: Encoder, current: Filer, new: Hierarchy, kept: Mapping[str, int]
) -> dict[int, Detector]:
    """What a concept was taught outlives new descriptions and new example pictures."""
    old, stored = current.stored, current.by_concept_id()
    old_concepts = dict(zip(old.ids.tolist(), old.hierarchy.concepts, strict=True))
    return {
        concept_id: revise_detector(stored[concept_id], old_concepts[concept_id], concept, encoder)
        for concept in new.concepts
        if (concept_id := kept.get(concept.path)) is not None
    }


def current_hierarchy(engine: Engine) -> StoredHierarchy:
    with engine.connect() as connection:
        return load_hierarchy(connection)


def refiling_status(engine: Engine, *, of_dry_run: bool) -> RefilingStatus:
    job = running_job(engine, jobs.of_stage(_DRY_RUN if of_dry_run else _CHANGE))
    if job is None:
        return RefilingStatus()
    if job.detail == _INDEXING:
        return RefilingStatus("indexing")
    return RefilingStatus("dry_run" if of_dry_run else "filing", job.progress)


def cancel_refiling(engine: Engine, actor: Actor) -> None:
    """Returns when the change has been taken back."""
    job = running_job(engine, jobs.of_stage(_CHANGE))
    if job is None:
        raise Refused("no change of the hierarchy is under way")
    if job.detail != _INDEXING:
        with engine.begin() as connection:
            jobs.cancel_jobs(connection, jobs.among([job.id]))
        while running_job(engine, jobs.among([job.id])):
            time.sleep(_POLL_SECONDS)
    with engine.begin() as connection:
        if jobs.find_job(connection, job.id).state in (jobs.JobState.RUNNING, jobs.JobState.DONE):
            raise Refused(
                "it is too late to cancel: every shot has been filed, and the change stands"
            )
        actor.record(connection, "hierarchy.cancel")
