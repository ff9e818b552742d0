"""Uploads that come part by part. Any server takes any part, and any call may be repeated."""

from sqlalchemy import Engine

from catalog import ids
from catalog.database import hold, session, try_to_take
from catalog.errors import InvalidInput, LimitExceeded
from catalog.settings import Settings
from retrieval.scope import Scope
from service.store import uploads as store
from service.store.staging import Draft, draft_in, part_bytes
from service.store.uploads import Arrival
from service.use_cases.actor import Actor
from service.use_cases.mining.uploads import (
    Accepted,
    Upload,
    accept,
    empty_upload,
    keeping,
    storing,
)

MOST_UNFINISHED = 1000  # of one sender


def start_upload(
    engine: Engine, settings: Settings, actor: Actor, scope: Scope | None, said: Upload
) -> Arrival:
    accepted, arrival = accept(engine, scope, said), Arrival(ids.random_id(), said.size)
    if not said.size:
        raise empty_upload(accepted.name)
    with storing(settings), engine.begin() as connection:
        _draft(settings, arrival.id).check_room(said.size)
        store.delete_stale_arrivals(connection)
        if store.count_arriving(connection, actor.author) >= MOST_UNFINISHED:
            raise LimitExceeded(f"you have {MOST_UNFINISHED:,} unfinished uploads; cancel some")
        store.add_arrival(connection, arrival, actor.author, accepted._asdict())
    return arrival


def continue_upload(
    engine: Engine, settings: Settings, actor: Actor, upload_id: int, offset: int, part: bytes
) -> Arrival:
    """Store the part if it is the next, and queue the file once it is whole.

    While another request is at the same upload, this one only tells how far that is.
    """
    draft = _draft(settings, upload_id)
    with storing(settings), engine.begin() as connection:
        arrival, is_ours = store.claim_arrival(connection, upload_id, actor.author)
        if is_ours and part and offset == arrival.received:
            if len(part) != (due := min(part_bytes(arrival.size), arrival.size - offset)):
                raise InvalidInput(f"the part at {offset:,} has {len(part):,} bytes, not {due:,}")
            draft.write(offset, part)
            store.save_arrival(connection, arrival := arrival._replace(received=offset + due))
    if arrival.received < arrival.size or arrival.job_id:
        return arrival
    with storing(settings), session(engine) as connection:
        if not try_to_take(connection, upload_id):
            return arrival
        with connection.begin():  # another request may have ended it meanwhile
            arrival, _ = store.claim_arrival(connection, upload_id, actor.author)
            said = store.said_of(connection, upload_id)
        if arrival.job_id:
            return arrival
        content_hash = draft.content_hash(arrival.size)
        with keeping(connection, actor, Accepted(**said), draft, content_hash) as job_id:
            store.save_arrival(connection, arrival := arrival._replace(job_id=job_id))
    draft.discard()
    return arrival


def cancel_upload(engine: Engine, settings: Settings, actor: Actor, upload_id: int) -> None:
    with engine.begin() as connection:
        store.claim_arrival(connection, upload_id, actor.author)  # only its sender may wait for it
    with engine.begin() as connection:
        hold(connection, upload_id)
        store.delete_arrival(connection, upload_id, actor.author)
    _draft(settings, upload_id).discard()


def _draft(settings: Settings, upload_id: int) -> Draft:
    return draft_in(store.upload_folder(settings), upload_id)
