"""Opaque ids. They derive from content, so they reveal nothing about the rest of the library."""

import hashlib
import re
import secrets

from catalog.errors import NotFound
from catalog.vocabulary import Span

_ID_TEXT = re.compile(r"[0-7][0-9a-f]{15}")


def video_id(content_hash: str) -> int:
    return _digest(content_hash)


def shot_id(video: int, span: Span) -> int:
    """The same for the same range of the same video, so it survives re-mining."""
    return _digest(f"{video}:{span.start:.6f}:{span.end:.6f}")


def random_id() -> int:
    """For what people make, such as a playlist."""
    return secrets.randbits(63)


def format_id(value: int) -> str:
    return f"{value:016x}"


def is_id(text: str) -> bool:
    return _ID_TEXT.fullmatch(text) is not None


def parse_id(kind: str, text: str) -> int:
    if not is_id(text):
        raise missing(kind, text)
    return int(text, 16)


def missing(kind: str, text: str) -> NotFound:
    """The one answer for a malformed, an unknown and a hidden id."""
    return NotFound(f'no {kind} "{text[:200]}"')


def _digest(text: str) -> int:
    """63 bits, to fit PostgreSQL's signed bigint."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1
