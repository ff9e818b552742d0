"""Hits in protobuf's wire format, joined from prepared bytes.

Building ten messages field by field takes longer than finding them. The fields of a message may
come in any order, so a hit is its video and its labels, then its own numbers.
"""

import struct
from functools import lru_cache

from catalog.arrays import Floats, Ints
from catalog.ids import format_id
from catalog.vocabulary import EVENTS, Level
from retrieval.scope import Scope
from service.use_cases.viewing.listings import shot_values
from shotbase.v1.search_pb2 import SearchResponse
from shotbase.v1.types_pb2 import Shot

_DOUBLE, _SIZED = 1, 2  # wire types
_HIT = SearchResponse.HITS_FIELD_NUMBER << 3 | _SIZED
_ID = bytes([Shot.SHOT_ID_FIELD_NUMBER << 3 | _SIZED, len(format_id(0))]) + b"%016x"
_START, _END, _SCORE = (
    number << 3 | _DOUBLE
    for number in (Shot.START_FIELD_NUMBER, Shot.END_FIELD_NUMBER, Shot.SCORE_FIELD_NUMBER)
)
_OWN = struct.Struct("<18sBdBdBd")


def packed_hits(scope: Scope, rows: Ints, scores: Floats) -> bytes:
    """The field `hits` of a `SearchResponse`."""
    videos, concepts = scope.contents.videos, scope.contents.hierarchy.concepts
    parts: list[bytes] = []
    for shot, video_id, start, end, concept, event, level, score in shot_values(
        scope, rows, scores
    ):
        video = videos[video_id]
        parts += (
            _head(video_id, video.name, video.metadata.title, concepts[concept].path, event, level),
            _OWN.pack(_ID % shot, _START, start, _END, end, _SCORE, score),
        )
    return b"".join(parts)


@lru_cache(1 << 15)
def _head(video_id: int, name: str, title: str, concept: str, event: int, level: int) -> bytes:
    """A hit's tag, its length as a varint of three bytes, and what it shares with others."""
    shared = Shot(
        video_id=format_id(video_id),
        video=name,
        title=title,
        concept=concept,
        event=EVENTS[event],
        level=Level(level).label,
    ).SerializeToString()
    size = len(shared) + _OWN.size
    return bytes([_HIT, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + shared
