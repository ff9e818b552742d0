"""Whether the database is fit, and the library in it whole."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, ScalarSelect, Table, func, select

from acl.users import list_users
from catalog.database import consistent_read
from catalog.errors import ShotbaseError
from catalog.schema.library import library
from catalog.schema.mined import IS_SERVED, filings, runs, shot_features, shots
from catalog.schema.videos import videos
from catalog.settings import Settings
from migrations.upgrade import check_server, current_schema, known_schemas
from ops.doctor.files import check_files, check_index
from ops.doctor.findings import Finding, offenders
from ops.doctor.masks import check_face_model
from ops.doctor.sign_on import check_sign_on
from ops.doctor.storage import check_prefixes
from ops.postgres.connection import has_database, reach_database
from service.store.jobs import JobState, in_state, load_jobs
from service.store.videos import load_absent_videos
from service.use_cases.curating.improvements import improvements

_NO_LIBRARY = Finding("library", "warning", "there is none yet", "`shotbase serve` makes one.")


def check_database(settings: Settings, *, deep: bool) -> Iterator[Finding]:
    if not has_database(settings):
        yield _NO_LIBRARY
        return
    try:
        with reach_database(settings) as engine, consistent_read(engine) as connection:
            yield from _server(connection)
            yield (schema := _schema(connection))
            if schema.verdict == "ok":
                yield from _contents(connection)
                yield from _improvements(connection)
                yield from check_files(connection, deep=deep)
                yield from check_prefixes(connection, settings)
                yield from check_face_model(connection, settings)
                yield from check_sign_on(connection, settings.sign_on)
                yield check_index(settings)
    except (ShotbaseError, OSError) as error:
        where = "SHOTBASE_DATABASE_URL" if settings.database_url else settings.data / "postgres.log"
        yield Finding("database", "fault", str(error), f"Check {where}.")


def _server(connection: Connection) -> Iterator[Finding]:
    def setting(name: str) -> str:
        return str(connection.scalar(select(func.current_setting(name))))

    yield Finding("database", "ok", check_server(connection))
    off = [n for n in ("fsync", "synchronous_commit", "full_page_writes") if setting(n) == "off"]
    yield offenders("safeguards turned off", off, "warning", "Turn them on, or a crash loses data.")


def _schema(connection: Connection) -> Finding:
    current, known = current_schema(connection), known_schemas()
    if current is None:
        return _NO_LIBRARY
    if current not in known:
        return Finding("schema", "fault", f"{current}, which is newer", "Upgrade Shotbase.")
    if current != known[-1]:
        remedy = "Make a backup; the next command that opens the library migrates it."
        return Finding("schema", "warning", f"{current}, which is older", remedy)
    return Finding("schema", "ok", current)


def _contents(connection: Connection) -> Iterator[Finding]:
    def served_where(condition: ColumnElement[bool]) -> list[str]:
        served = select(videos.c.name).join(runs).join(library, library.c.model == runs.c.model)
        return list(connection.scalars(served.where(~videos.c.absent, condition).order_by("name")))

    lacking = (_rows(shots) != runs.c.shot_count) | (_rows(shot_features) == 0)
    lacking |= _rows(filings, IS_SERVED) == 0
    remedy = "Restore a backup, or mine them again with `shotbase remine`."
    yield offenders("videos that lack rows", served_where(lacking), "fault", remedy)
    stale = served_where(runs.c.hierarchy_version != library.c.hierarchy_version)
    yield offenders("videos under an old hierarchy", stale, "fault", remedy)
    absent = [video.name for video in load_absent_videos(connection)]
    remedy = "Bring their files back, or see `shotbase absent`."
    yield offenders("absent videos", absent, "warning", remedy)
    failed = [job.name for job in load_jobs(connection, in_state(JobState.FAILED))]
    remedy = "See `shotbase jobs --state failed`, then retry or cancel them."
    yield offenders("failed jobs", failed, "warning", remedy)
    if not any(user.is_admin for user in list_users(connection)):
        yield Finding("administrator", "warning", "there is none", "`shotbase serve` makes one.")


def _improvements(connection: Connection) -> Iterator[Finding]:
    for one in improvements(connection):
        remedy = f"`{one.command}` takes {one.cost}."
        yield Finding(f"improvement of the {one.name}", "warning", one.gain, remedy)


def _rows(table: Table, *wanted: ColumnElement[bool]) -> ScalarSelect[int]:
    return select(func.count()).where(table.c.run_id == runs.c.id, *wanted).scalar_subquery()
