"""The rows of glossaries and of the languages that were stated for videos."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, insert, select

from catalog.collection_tree import is_within, path_key, rebased
from catalog.schema.speech import glossaries, spoken_languages


def load_glossary(connection: Connection, collection: str) -> list[str]:
    own = [path for path in _paths(connection) if path_key(path) == path_key(collection)]
    return _terms(connection, own)


def terms_for(connection: Connection, collection: str) -> list[str]:
    """Of the library, the collection and those between."""
    return _terms(connection, [path for path in _paths(connection) if is_within(collection, path)])


def save_glossary(connection: Connection, collection: str, terms: Sequence[str]) -> None:
    _delete(connection, [p for p in _paths(connection) if path_key(p) == path_key(collection)])
    if terms:
        connection.execute(insert(glossaries).values(collection=collection, terms=terms))


def remove_glossaries(connection: Connection, top: str) -> Mapping[str, list[str]]:
    """Those at or below a collection. Returns them."""
    return _delete(connection, [path for path in _paths(connection) if is_within(path, top)])


def move_glossaries(connection: Connection, old: str, new: str) -> None:
    for path, terms in remove_glossaries(connection, old).items():
        save_glossary(connection, rebased(path, old, new), terms)


def load_language(connection: Connection, video_id: int) -> str:
    return connection.scalar(select(spoken_languages.c.language).filter_by(video_id=video_id)) or ""


def save_language(connection: Connection, video_id: int, language: str) -> None:
    connection.execute(delete(spoken_languages).filter_by(video_id=video_id))
    if language:
        connection.execute(insert(spoken_languages).values(video_id=video_id, language=language))


def _paths(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(glossaries.c.collection)).all()


def _terms(connection: Connection, paths: Sequence[str]) -> list[str]:
    query = select(glossaries.c.terms).where(glossaries.c.collection.in_(paths))
    return [term for terms in connection.scalars(query) for term in terms]


def _delete(connection: Connection, paths: Sequence[str]) -> dict[str, list[str]]:
    gone = delete(glossaries).where(glossaries.c.collection.in_(paths))
    return dict(connection.execute(gone.returning(*glossaries.c)).all())
