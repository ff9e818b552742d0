"""Reading and pruning the audit log and its viewings, all of which it records."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, Engine

from acl import audit, viewings
from acl.names import composed
from acl.policy import WHOLE_VIDEO
from acl.users import OWNER, find_user
from acl.viewings import Totals, Viewing, ViewingFilter
from catalog import ids
from catalog.errors import one_of
from catalog.videos import Video
from catalog.vocabulary import Level
from retrieval.scope import Scope
from service.store.video_names import ever_named, last_names, named_with
from service.use_cases.actor import Actor


def read_audit(
    engine: Engine, actor: Actor, wanted: audit.AuditFilter, limit: int, before: int | None
) -> list[tuple[int, audit.Entry, str]]:
    """The latest first, each with its id and the name of its video."""
    if before is None:
        actor.log.catch_up()
    with engine.connect() as connection:
        videos = named_with(connection, _name(wanted.containing)) if wanted.containing else ()
        found = audit.read_entries(connection, wanted, limit, before, videos)
        about = {number: entry.video or 0 for number, entry in found.items()}
        names = last_names(connection, set(about.values()))
    _note_reading(actor, "audit.read", wanted._asdict())
    return [(number, entry, names.get(about[number], "")) for number, entry in found.items()]


def read_viewings(
    engine: Engine,
    actor: Actor,
    limit: int,
    before: int | None,
    *,
    video: str,
    user: str,
    kind: str,
    since: datetime | None,
    until: datetime | None,
) -> list[tuple[Viewing, str]]:
    """The latest first, each with the name of its video."""
    is_export = one_of("kind", ("play", "export"), kind) == "export" if kind else None
    if before is None:
        actor.log.catch_up()
    with engine.connect() as connection:
        videos = _videos_called(connection, video) if video else None
        wanted = ViewingFilter(videos, composed(user), is_export, since, until)
        found = viewings.read_viewings(connection, wanted, limit, before)
        if user and not found:
            _check_spelling(connection, wanted.actor)
        names = last_names(connection, {viewing.video_id for viewing in found})
    asked = {"video": video, "user": user, "kind": kind, "since": since, "until": until}
    _note_reading(actor, "audit.viewings", asked)
    return [(viewing, names.get(viewing.video_id, "")) for viewing in found]


def viewing_totals(
    engine: Engine,
    actor: Actor,
    scope: Scope,
    videos: Sequence[Video],
    since: datetime | None,
    until: datetime | None,
    *,
    is_first_page: bool,
) -> dict[int, Totals]:
    """They name nobody, and leave out whatever time is hidden from a manager."""
    times = {
        video.id: [WHOLE_VIDEO] if scope.view.is_admin else scope.spans(video, Level.FIND)
        for video in videos
    }
    if is_first_page:
        actor.log.catch_up()
    with engine.connect() as connection:
        totals = viewings.add_up(connection, times, since, until)
    _note_reading(actor, "audit.totals", {"since": since, "until": until})
    return totals


def prune_audit(engine: Engine, actor: Actor, before: datetime, *, is_dry_run: bool) -> int:
    actor.log.catch_up()
    with engine.begin() as connection:  # it may be long, so it locks no library
        entries = audit.prune(connection, before, is_dry_run=is_dry_run)
        if not is_dry_run:
            viewings.prune_viewings(connection, before)
            actor.record(connection, audit.PRUNING, before=before, entries=entries)
    return entries


def _videos_called(connection: Connection, text: str) -> list[int]:
    """Another cut under the same name is another video, and whoever asks will want both."""
    if ids.is_id(text):
        return [ids.parse_id("video", text)]
    if found := ever_named(connection, _name(text)):
        return found
    raise ids.missing("video", text)


def _check_spelling(connection: Connection, user: str) -> None:
    """An empty list must not be the answer to a misspelt name."""
    if user != OWNER.name and not viewings.read_viewings(connection, ViewingFilter(actor=user), 1):
        find_user(connection, user)


def _name(text: str) -> str:
    return audit.storable(composed(text))


def _note_reading(actor: Actor, action: str, asked: Mapping[str, object]) -> None:
    actor.audit(action, **{f"filter_{name}": value for name, value in asked.items() if value})
