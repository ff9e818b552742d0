"""The passages of each track, as one set. Nothing here knows who may read them.

A set outlives its track, to mark the video as *stale* and to lend its embeddings to the same texts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import BigInteger, Connection, Integer, column, delete, func, insert, select, values

from catalog.schema.base import new_stamp
from catalog.schema.words import lines, passage_sets, tracks
from catalog.words import Kind, Line, Origin, Track
from indexer.merge_policy import Worded
from indexer.words.embedder import GRANITE
from indexer.words.passage_segment import PACKED, Packed, PassageSet

_sets = passage_sets.c
_IS_STALE = _sets.track_id.is_(None)
_IS_CURRENT = _sets.track_id.is_not(None) & (_sets.model == GRANITE.name)
_HAS_PASSAGES = _IS_CURRENT & (func.octet_length(_sets.packed) > 0)


class PassageState(NamedTuple):
    version: int  # changes with the current sets, and is 0 without any
    has_stale: bool


class Backlog(NamedTuple):
    """What one video needs to be fresh."""

    tracks: dict[int, Track]  # that have no passages, by id
    outdated: list[int]  # the stamps of the sets to drop
    known: dict[str, Packed]  # what those hold, by text


def passage_state(connection: Connection) -> PassageState:
    query = select(func.sum(_sets.stamp).filter(_IS_CURRENT), func.bool_or(_IS_STALE))
    version, has_stale = connection.execute(query).one()
    return PassageState(int(version or 0), bool(has_stale))


def mark_stale(connection: Connection, video_id: int) -> None:
    connection.execute(insert(passage_sets).values(stamp=new_stamp(), video_id=video_id))


def stale_videos(connection: Connection) -> dict[int, int]:
    """By id, a number that changes when the video's words do."""
    query = select(_sets.video_id, func.sum(_sets.stamp)).where(_IS_STALE).group_by(_sets.video_id)
    return {video_id: int(marks) for video_id, marks in connection.execute(query)}


def load_backlog(connection: Connection, video_id: int) -> Backlog:
    """The connection must see one moment."""
    of_video = _sets.video_id == video_id
    outdated = connection.execute(select(passage_sets).where(of_video, ~_IS_CURRENT)).all()
    known = {
        text: packed
        for row in outdated
        if row.model == GRANITE.name
        for text, packed in zip(row.texts, np.frombuffer(row.packed, PACKED), strict=True)
    }
    done = select(_sets.track_id).where(of_video, _IS_CURRENT)
    lacking = select(tracks).filter_by(video_id=video_id).where(tracks.c.id.not_in(done))
    origins = {row.id: Origin(row.origin) for row in connection.execute(lacking)}
    query = select(lines.c.track_id, lines.c.start, lines.c.end, lines.c.text)
    of_track = defaultdict[int, list[Line]](list)
    for track_id, *line in connection.execute(
        query.where(lines.c.track_id.in_(origins)).order_by(lines.c.place)
    ):
        of_track[track_id].append(Line(*line))
    found = {key: Track(origins[key], "", its_lines) for key, its_lines in of_track.items()}
    return Backlog(found, [row.stamp for row in outdated], known)


def drop_sets(connection: Connection, stamps: Collection[int]) -> None:
    connection.execute(delete(passage_sets).where(_sets.stamp.in_(stamps)))


def save_set(
    connection: Connection, video_id: int, track_id: int, texts: Sequence[str], packed: Packed
) -> None:
    """Under the video's lock. Nothing is saved if the track has gone, or has its set by now."""
    done = select(_sets.stamp).filter_by(track_id=track_id).exists()
    if connection.scalar(select(tracks.c.id).filter_by(id=track_id).where(~done)):
        row = {"model": GRANITE.name, "texts": texts, "packed": packed.tobytes()}
        owners = {"stamp": new_stamp(), "video_id": video_id, "track_id": track_id}
        connection.execute(insert(passage_sets).values(**owners, **row))


def worded_videos(connection: Connection) -> dict[int, Worded]:
    """By id. A video's stamp is the sum of those of its current sets."""
    sums = func.sum(_sets.stamp), func.sum(func.octet_length(_sets.packed))
    query = select(_sets.video_id, *sums).where(_HAS_PASSAGES).group_by(_sets.video_id)
    return {
        video_id: Worded(video_id, int(stamp), size // PACKED.itemsize)
        for video_id, stamp, size in connection.execute(query.order_by(_sets.video_id))
    }


def load_sets(connection: Connection, videos: Collection[Worded]) -> Iterator[PassageSet]:
    """Their current ones, in order of track."""
    columns = _sets.stamp, _sets.video_id, tracks.c.origin, _sets.packed
    wanted = _sets.video_id.in_([video.id for video in videos]) & _HAS_PASSAGES
    query = select(*columns).join(tracks).where(wanted).order_by(_sets.track_id)
    for stamp, video_id, origin, packed in connection.execute(query):
        yield PassageSet(stamp, video_id, Origin(origin).kind, np.frombuffer(packed, PACKED))


def load_texts(
    connection: Connection, wanted: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], tuple[str, Kind]]:
    """By a set's stamp and a passage's place in it. Those of tracks that have gone are left out."""
    rows = values(column("stamp", BigInteger), column("place", Integer), name="wanted").data(wanted)
    query = (
        select(rows.c.stamp, rows.c.place, _sets.texts[rows.c.place + 1], tracks.c.origin)
        .join_from(rows, passage_sets, _sets.stamp == rows.c.stamp)
        .join(tracks, tracks.c.id == _sets.track_id)
    )
    found = connection.execute(query)
    return {(stamp, place): (text, Origin(origin).kind) for stamp, place, text, origin in found}
