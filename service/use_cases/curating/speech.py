"""What admins and managers tell speech recognition: glossaries, and the language of a video."""

from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from acl.authority import Authority
from acl.policy_store import load_policy
from catalog.collection_tree import collection_path, is_within
from catalog.errors import Conflict, InvalidInput, PermissionDenied
from catalog.glossary import Glossary, tidied_terms
from catalog.ids import format_id
from catalog.revision import lock_library
from catalog.videos import Video
from indexer.words.whisper.scripts import LANGUAGES
from retrieval.scope import Scope
from service.store import speech as store
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.use_cases.actor import Actor
from service.use_cases.managing import known_collections, lock_managed


def get_glossary(engine: Engine, scope: Scope, collection: str) -> Glossary:
    with engine.connect() as connection:
        return _managed_glossary(connection, scope, scope.view.authority, collection)


def set_glossary(
    engine: Engine,
    scope: Scope,
    actor: Actor,
    given: Glossary,
    *,
    based_on: int | None,
    again: bool,
) -> Glossary:
    terms = tidied_terms(given.terms)
    with engine.begin() as connection:
        lock_library(connection)
        old = _managed_glossary(connection, scope, actor.authority(connection), given.collection)
        _check_base(old, terms, based_on)
        store.save_glossary(connection, path := old.collection, terms)
        if again:
            videos = (v for v in scope.managed_videos if is_within(v.metadata.collection, path))
            heard = (video for video in videos if video.facts.has_sound)
            jobs = [video_job("words", video, Priority.REMINING, again=True) for video in heard]
            submit(connection, API_QUEUE, jobs)
        actor.record(connection, "glossary.set", collection=path, terms=len(terms), again=again)
    return Glossary(path, terms)


def get_language(engine: Engine, video: Video) -> str:
    with engine.connect() as connection:
        return store.load_language(connection, video.id)


def set_language(engine: Engine, actor: Actor, video: Video, text: str) -> str:
    language = text.strip().lower()
    if language and language not in LANGUAGES:
        raise InvalidInput(
            f'no language "{text[:40]}" is recognised. Give one of {", ".join(sorted(LANGUAGES))}.'
        )
    with engine.begin() as connection:
        lock_managed(connection, actor.authority(connection), video.id)
        if language != store.load_language(connection, video.id):
            store.save_language(connection, video.id, language)
            submit(connection, API_QUEUE, [video_job("words", video, Priority.WORDS)])
            actor.record(connection, "video.language", video=format_id(video.id), language=language)
    return language


def _managed_glossary(
    connection: Connection, scope: Scope, authority: Authority, path: str
) -> Glossary:
    if path:
        authority.require(collection_path(path))
        bound = None if authority.is_admin else scope
        path = known_collections(connection, load_policy(connection).policy, bound).find(path)
        authority.require(path)
    elif not authority.is_admin:
        raise PermissionDenied("the library's glossary needs the admin role; name a collection")
    return Glossary(path, store.load_glossary(connection, path))


def _check_base(old: Glossary, terms: Sequence[str], based_on: int | None) -> None:
    """Whoever has not read the glossary may only add to it."""
    if based_on == old.version or set(terms) == set(old.terms):
        return
    if based_on is not None:
        cause = "someone has changed the glossary since you read it"
    elif lost := set(old.terms).difference(terms):
        cause = f'this would drop terms that someone may have added, such as "{min(lost)}"'
    else:
        return
    raise Conflict(
        f"{cause}. On the command line, edit what `shotbase glossary show` prints, or replace it "
        f"with --based-on {old.version}."
    )
