"""What admins and managers tell speech recognition: glossaries, and the language of a video."""

from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from acl.authority import Authority
from acl.policy_store import load_policy
from catalog.collection_tree import collection_path, is_within
from catalog.errors import InvalidInput, PermissionDenied
from catalog.ids import format_id
from catalog.revision import lock_library
from catalog.videos import Video, one_line
from indexer.words.whisper.scripts import LANGUAGES
from retrieval.scope import Scope
from service.store import speech as store
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.use_cases.actor import Actor
from service.use_cases.managing import known_collections, lock_managed

_MOST_TERMS = 10_000
_LONGEST_TERM = 100  # characters


def get_glossary(engine: Engine, scope: Scope, collection: str) -> tuple[str, list[str]]:
    """The collection's path, which is empty for the library, and its own terms."""
    with engine.connect() as connection:
        path = _managed_path(connection, scope, scope.view.authority, collection)
        return path, store.load_glossary(connection, path)


def set_glossary(
    engine: Engine, scope: Scope, actor: Actor, collection: str, given: Sequence[str], again: bool
) -> tuple[str, list[str]]:
    terms = _tidied(given)
    with engine.begin() as connection:
        lock_library(connection)
        path = _managed_path(connection, scope, actor.authority(connection), collection)
        store.save_glossary(connection, path, terms)
        if again:
            videos = (v for v in scope.managed_videos if is_within(v.metadata.collection, path))
            heard = (video for video in videos if video.facts.has_sound)
            jobs = [video_job("words", video, Priority.REMINING, again=True) for video in heard]
            submit(connection, API_QUEUE, jobs)
        actor.record(connection, "glossary.set", collection=path, terms=len(terms), again=again)
    return path, terms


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


def _managed_path(connection: Connection, scope: Scope, authority: Authority, text: str) -> str:
    if not text:
        if not authority.is_admin:
            raise PermissionDenied("the library's glossary needs the admin role; name a collection")
        return ""
    authority.require(collection_path(text))
    bound = None if authority.is_admin else scope
    path = known_collections(connection, load_policy(connection).policy, bound).find(text)
    authority.require(path)
    return path


def _tidied(given: Sequence[str]) -> list[str]:
    if len(given) > _MOST_TERMS:
        raise InvalidInput(f"a glossary has {_MOST_TERMS:,} terms at most, not {len(given):,}")
    terms = list(dict.fromkeys(filter(None, (one_line("term", term) for term in given))))
    if long := next((term for term in terms if len(term) > _LONGEST_TERM), None):
        raise InvalidInput(
            f'a term has {_LONGEST_TERM} characters at most, unlike "{long[:40]}…". '
            "Put each on a line of its own."
        )
    return terms
