"""Mining a video again, with the same model or another, while its old results keep serving."""

from dataclasses import replace

from sqlalchemy import Connection, delete, update

from acl.audit import entry, record
from acl.users import OWNER
from catalog.errors import Refused, Unavailable
from catalog.ids import format_id
from catalog.schema.concepts import detectors
from catalog.schema.words import readings
from catalog.videos import Video
from indexer.mined import MinedVideo
from indexer.snapshot import Segment
from indexer.structure.mining import mine_structure
from service.library import Library
from service.mining.filing import Filer
from service.mining.ingest import check_model, serve_run
from service.mining.lock import mining_lock
from service.mining.work import Work
from service.models import mine_with
from service.sources.finding import unchanged_source
from service.store import runs
from service.store.detectors import load_detectors, save_detectors
from service.store.hierarchy import load_hierarchy, set_hierarchy_version
from service.store.videos import load_videos, lock_video, served_model


def remine_pictures(library: Library, video: Video, work: Work) -> None:
    """Decode it again: shots, keyframes, structure, events and filing."""
    with mining_lock(library.engine, video.id, work):
        mined = _mine(library, video, video.model, work)
        if mined.facts.damage and not video.facts.damage:  # the same bytes were whole before
            raise Unavailable(f'"{video.name}" could not be read through: {mined.facts.damage}')
        with library.changing_content() as connection:
            check_model(connection, video.model)
            lock_video(connection, video.id)
            serve_run(library, connection, video.id, mined)
            _record(connection, "video.remine", video=format_id(video.id), name=video.name)


def remine_structure(library: Library, video: Video, _work: Work) -> None:
    """Groups, scenes, events and filing, from the stored shots."""
    with library.changing_content() as connection:
        video = lock_video(connection, video.id)
        shots = runs.load_shots(connection, video.run_id)
        mined = MinedVideo(
            video.facts,
            replace(shots, structure=mine_structure(shots.features)),
            runs.load_keyframes(connection, video.run_id),
            runs.load_representative_times(connection, video.run_id),
        )
        serve_run(library, connection, video.id, mined)


def remine_filing(library: Library, video: Video, _work: Work) -> None:
    """Events and filing, from the stored scenes."""
    with library.changing_content() as connection:
        library.filer(connection).refile(connection, lock_video(connection, video.id))


def outdate_words(library: Library, video: Video) -> None:
    """Make all its words due again. They stay searchable until they are replaced."""
    with library.engine.begin() as connection:
        connection.execute(update(readings).filter_by(video_id=video.id).values(state=""))


def prepare_run(library: Library, video: Video, model: str, work: Work) -> None:
    """Mine it with a model that is not served yet. The run waits, unfiled, for `change_model`."""
    with mining_lock(library.engine, video.id, work):
        with library.engine.connect() as connection:
            if runs.has_run(connection, video.id, model):
                return
        mined = _mine(library, video, model, work)
        with library.engine.begin() as connection:
            lock_video(connection, video.id)
            runs.add_run(connection, video.id, model, mined)


def change_model(library: Library, model: str, work: Work, *, forget_teaching: bool) -> None:
    """Serve another model for every video at once, after mining those that still lack its run."""
    while True:
        with library.changing_content(alone=True) as connection:
            if served_model(connection) == model:
                return
            if not forget_teaching:
                check_nothing_is_taught(connection)
            mined = load_videos(connection, model)
            lacking = [video for video in load_videos(connection).values() if video.id not in mined]
            if not lacking:
                segment = _switch(library, connection, model)
                break
        for video in lacking:
            prepare_run(library, video, model, work)
    library.live.index.publish(segment)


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


def _switch(library: Library, connection: Connection, model: str) -> Segment:
    old = load_hierarchy(connection)
    filer = Filer.of(replace(old, version=old.version + 1), {}, library.encoder_for(model))
    connection.execute(delete(detectors))
    save_detectors(connection, model, filer.by_concept_id())
    runs.delete_other_runs(connection, model)
    for video in load_videos(connection, model).values():
        filer.refile(connection, video)
    segment = library.live.index.prepare(connection, old.hierarchy, load_videos(connection, model))
    set_hierarchy_version(connection, filer.stored.version, model=model)
    _record(connection, "model.change", model=model)
    return segment


def _mine(library: Library, video: Video, model: str, work: Work) -> MinedVideo:
    with unchanged_source(library, video) as path:
        return work.run(mine_with, library.settings, model, path)


def _record(connection: Connection, action: str, **detail: object) -> None:
    record(connection, entry(OWNER.name, action, **detail))
