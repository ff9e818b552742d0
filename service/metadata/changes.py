"""Saying what a video is called, where it belongs and when it was aired."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeAlias
from unicodedata import normalize

from sqlalchemy import Connection

from catalog.errors import InvalidInput
from service.store.videos import lock_video, update_video

MAX_TEXT = 1000  # characters

Changes: TypeAlias = Mapping[str, str | datetime | None]
"""New values for some fields of `Metadata`, by name. Empty text clears, as None does a time."""


def change_metadata(connection: Connection, video_id: int, changes: Changes) -> None:
    """Within `Library.changing_content`."""
    lock_video(connection, video_id)
    if changes:
        update_video(connection, video_id, **tidied(changes))


def tidied(changes: Changes) -> Changes:
    return {
        name: one_line(name, value) if isinstance(value, str) else value
        for name, value in changes.items()
    }


def one_line(name: str, text: str) -> str:
    """With single spaces and in one Unicode form, so that what looks the same is the same."""
    if len(text) > MAX_TEXT:
        raise InvalidInput(f"a {name} has {MAX_TEXT:,} characters at most, not {len(text):,}")
    if "\0" in text:
        raise InvalidInput(f"the {name} holds a NUL character")
    return " ".join(normalize("NFC", text).split())
