"""Whether a video's words have caught up with its pictures, which are ready once it is served."""

from collections.abc import Collection
from enum import StrEnum
from functools import cache

from sqlalchemy import ARRAY, BigInteger, Connection, Executable, any_, bindparam, case, select

from catalog.schema.jobs import job_reports, queued_jobs
from catalog.schema.videos import videos
from catalog.schema.words import readings
from catalog.settings import Settings
from catalog.words import Origin
from service.store.jobs import UNFINISHED, Condition, JobState, in_state, of_stage
from service.store.sources import videos_being_read


class Readiness(StrEnum):
    COMPLETE = "complete"
    MINING = "mining"
    FAILED = "failed"
    PICTURES_ONLY = "pictures_only"  # its words were not asked for, or their job was cancelled


def readiness_of(
    connection: Connection, settings: Settings, ids: Collection[int]
) -> dict[int, Readiness]:
    """A job ends and queues the next in one transaction, so one statement reads both."""
    being_stored = videos_being_read(connection)  # first, or its job could end unseen
    query = _query(settings.slides, bool(settings.speech))
    rows = connection.execute(query, {"ids": list(ids), "being_stored": being_stored})
    found = {video: Readiness(state) for video, state in rows}
    return dict.fromkeys(ids, Readiness.PICTURES_ONLY) | found  # one may just have been deleted


@cache
def _query(reads_slides: bool, reads_speech: bool) -> Executable:
    """Kept, since building it takes longer than running it."""
    reported = select(job_reports.c.video_id).join(
        queued_jobs, queued_jobs.c.id == job_reports.c.job_id
    )

    def words_job(state: Condition) -> Condition:
        return videos.c.id.in_(reported.where(of_stage("words"), state))

    def has_read(origin: Origin) -> Condition:
        return videos.c.id.in_(select(readings.c.video_id).filter_by(origin=origin))

    def is_among(ids: str) -> Condition:
        return videos.c.id == any_(bindparam(ids, type_=ARRAY(BigInteger)))

    is_read = has_read(Origin.INSIDE)
    if reads_slides:
        is_read &= has_read(Origin.SLIDES)
    if reads_speech:
        is_read &= has_read(Origin.SPEECH) | ~videos.c.has_sound
    readiness = case(
        (words_job(UNFINISHED), Readiness.MINING.value),
        (is_read, Readiness.COMPLETE.value),
        (words_job(in_state(JobState.FAILED)), Readiness.FAILED.value),
        (is_among("being_stored"), Readiness.MINING.value),
        else_=Readiness.PICTURES_ONLY.value,
    )
    return select(videos.c.id, readiness).where(is_among("ids"))
