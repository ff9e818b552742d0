"""Mining a video again, with the same model or another, while its old results keep serving."""

from dataclasses import replace

from sqlalchemy import Connection, Engine

from acl.audit import entry, record
from acl.users import OWNER
from catalog.errors import Refused
from catalog.ids import format_id
from catalog.videos import Video
from indexer.mined import MinedVideo
from indexer.structure.mining import mine_structure
from service.store import runs
from service.store.hierarchy import (
    delete_detectors,
    load_detectors,
    load_hierarchy,
    save_detectors,
    set_hierarchy_version,
)
from service.store.live_index import LiveIndex, Replacement
from service.store.transactions import changing_content, mining_lock
from service.store.videos import load_videos, lock_video, served_model
from service.use_cases.filing import Filer
from service.use_cases.mining.ingest import check_model, serve_run
from service.use_cases.models import Models, mine_with
from service.use_cases.sandbox import Work
from service.use_cases.video_files import VideoFiles


def remine_pictures(models: Models, files: VideoFiles, video: Video, work: Work) -> None:
    """Decode it again: shots, keyframes, structure, events and filing."""
    with mining_lock(files.engine, video.id, work.progress):
        mined = _mine(models, files, video, video.model, work)
        video.facts.check_read_again(video.name, mined.facts.duration, mined.facts.damage)
        with changing_content(files.engine) as connection:
            check_model(connection, video.model)
            lock_video(connection, video.id)
            serve_run(models, connection, video.id, mined)
            _record(connection, "video.remine", video=format_id(video.id), name=video.name)


def remine_structure(engine: Engine, models: Models, video: Video) -> None:
    """Groups, scenes, events and filing, from the stored shots."""
    with changing_content(engine) as connection:
        video = lock_video(connection, video.id)
        shots = runs.load_shots(connection, video.run_id)
        mined = MinedVideo(
            video.facts,
            replace(shots, structure=mine_structure(shots.features)),
            runs.load_keyframes(connection, video.run_id),
            runs.load_representative_times(connection, video.run_id),
        )
        serve_run(models, connection, video.id, mined)


def remine_filing(engine: Engine, models: Models, video: Video) -> None:
    """Events and filing, from the stored scenes."""
    with changing_content(engine) as connection:
        models.filer(connection).refile(connection, lock_video(connection, video.id))


def prepare_run(models: Models, files: VideoFiles, video: Video, model: str, work: Work) -> None:
    """Mine it with a model that is not served yet. The run waits, unfiled, for `change_model`."""
    with mining_lock(files.engine, video.id, work.progress):
        with files.engine.connect() as connection:
            if runs.has_run(connection, video.id, model):
                return
        mined = _mine(models, files, video, model, work)
        with files.engine.begin() as connection:
            lock_video(connection, video.id)
            runs.add_run(connection, video.id, model, mined)


def change_model(
    models: Models,
    files: VideoFiles,
    index: LiveIndex,
    model: str,
    work: Work,
    *,
    forget_teaching: bool,
) -> None:
    """Serve another model for every video at once, after mining those that still lack its run."""
    while True:
        with (
            index.replacement() as replacement,
            changing_content(files.engine, alone=True) as connection,
        ):
            if served_model(connection) == model:
                return
            if not forget_teaching:
                check_nothing_is_taught(connection)
            mined = load_videos(connection, model)
            lacking = [video for video in load_videos(connection).values() if video.id not in mined]
            if not lacking:
                _switch(models, replacement, connection, model)
                return
        for video in lacking:
            prepare_run(models, files, video, model, work)


def check_nothing_is_taught(connection: Connection) -> None:
    """What a detector was taught holds for one model, and a deny may depend on it."""
    stored = load_hierarchy(connection)
    known = load_detectors(connection, served_model(connection))
    taught = [
        concept.path
        for concept_id, concept in zip(stored.ids.tolist(), stored.hierarchy.concepts, strict=True)
        if (detector := known.get(concept_id))
        and (len(detector.examples) != len(concept.examples) or detector.quality != 1)
    ]
    if taught:
        raise Refused(
            f"another model would lose what was taught of {', '.join(taught)}. Change it with "
            "--forget-teaching, and train these concepts again."
        )


def _switch(models: Models, replacement: Replacement, connection: Connection, model: str) -> None:
    old = load_hierarchy(connection)
    filer = Filer.of(replace(old, version=old.version + 1), {}, models.encoder(model))
    delete_detectors(connection)
    save_detectors(connection, model, filer.by_concept_id())
    runs.delete_other_runs(connection, model)
    for video in load_videos(connection, model).values():
        filer.refile(connection, video)
    replacement.add(connection, old.hierarchy, load_videos(connection, model).values())
    replacement.follow(connection)
    set_hierarchy_version(connection, filer.stored.version, model=model)
    _record(connection, "model.change", model=model)


def _mine(models: Models, files: VideoFiles, video: Video, model: str, work: Work) -> MinedVideo:
    with files.unchanged(video) as path:
        return work.run(mine_with, models.settings, model, path)


def _record(connection: Connection, action: str, **detail: object) -> None:
    record(connection, entry(OWNER.name, action, **detail))
