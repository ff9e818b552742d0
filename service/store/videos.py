"""The videos' rows."""

from collections.abc import Collection
from dataclasses import asdict, fields
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    CompoundSelect,
    Connection,
    LargeBinary,
    RowMapping,
    Select,
    any_,
    delete,
    func,
    literal,
    select,
    true,
    union,
    update,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by, array, insert
from sqlalchemy.sql.operators import concat_op

from catalog import ids
from catalog.masks import MaskKind
from catalog.schema.jobs import deleted_videos
from catalog.schema.library import library
from catalog.schema.masks import mask_corrections, mask_tracks, masked_keyframes
from catalog.schema.mined import runs
from catalog.schema.speech import spoken_languages
from catalog.schema.videos import pins, sources, video_names, videos
from catalog.schema.words import chapters, edited_lines, passage_sets, readings, tracks
from catalog.spans import merged
from catalog.videos import Metadata, Video, VideoFacts
from catalog.vocabulary import Span

_FACTS, _METADATA = ([field.name for field in fields(kind)] for kind in (VideoFacts, Metadata))
_DRAWN = (
    select(func.array_agg(array([mask_corrections.c.start, mask_corrections.c.end])))
    .where(mask_corrections.c.video_id == videos.c.id, ~mask_corrections.c.clears)
    .where(mask_corrections.c.kind == MaskKind.FACES.value)
    .scalar_subquery()
)
_MINED = (
    select(videos, runs.c.id.label("run_id"), runs.c.stamp, runs.c.shot_count, runs.c.model)
    .add_columns(_DRAWN.label("drawn"))
    .join_from(videos, runs)
    .where(~videos.c.absent)
)
_SERVED = _MINED.join(library, library.c.model == runs.c.model)
_VERSION = [videos.c.id, videos.c.version, runs.c.id, runs.c.stamp]
_PACKED: ColumnElement[Any] = reduce(concat_op, map(func.int8send, _VERSION))
_VERSIONS = _SERVED.with_only_columns(  # as one value, which is much quicker to read than rows
    func.string_agg(_PACKED, aggregate_order_by(literal(b""), videos.c.id), type_=LargeBinary)
)
_IS_DELETED = videos.c.id.in_(select(deleted_videos.c.id))


class KnownVideo(NamedTuple):
    """A video that the library remembers, whether or not it is served."""

    id: int
    content_hash: str
    name: str
    held: bool
    absent: bool
    collection: str
    folder: str  # the collection that a watched folder last gave it


class Namesake(NamedTuple):
    id: int
    collection: str
    has_pins: bool
    held: bool
    has_admins_pins: bool
    held_by_manager: bool


_KNOWN = select(*videos.c[KnownVideo._fields])


def served_model(connection: Connection) -> str:
    return str(connection.execute(select(library.c.model)).scalar_one())


def load_videos(connection: Connection, model: str | None = None) -> dict[int, Video]:
    """Those that are served, or that would be under another model."""
    return _load(connection, _MINED.where(runs.c.model == model) if model else _SERVED)


class ServedVideos:
    """`load_videos` for one who asks after every change, and so reads only the changed rows."""

    def __init__(self) -> None:
        self._known: dict[bytes, Video] = {}

    def load(self, connection: Connection) -> dict[int, Video]:
        """In a `consistent_read`. A video that has not changed is the same object as before."""
        packed = connection.scalar(_VERSIONS) or b""
        keys: list[bytes] = np.frombuffer(packed, f"V{8 * len(_VERSION)}").tolist()
        changed = {key: int.from_bytes(key[:8]) for key in keys if key not in self._known}
        is_changed = videos.c.id == any_(literal(list(changed.values()), ARRAY(BigInteger)))
        fresh = _load(connection, _SERVED.where(is_changed)) if changed else {}
        self._known = {key: self._known.get(key) or fresh[changed[key]] for key in keys}
        return {video.id: video for video in self._known.values()}


def names_of(connection: Connection, video_ids: Collection[int]) -> dict[int, str]:
    """Of those that have not been deleted."""
    query = select(videos.c.id, videos.c.name).where(videos.c.id.in_(video_ids), ~_IS_DELETED)
    return dict(connection.execute(query).all())


def find_video(connection: Connection, video_id: int) -> Video | None:
    return _load(connection, _SERVED.where(videos.c.id == video_id)).get(video_id)


def lock_video(connection: Connection, video_id: int) -> Video:
    """The video, which nobody else changes until the commit."""
    lock_known_video(connection, video_id)
    if video := find_video(connection, video_id):
        return video
    raise ids.missing("video", ids.format_id(video_id))


def lock_known_video(connection: Connection, video_id: int) -> KnownVideo | None:
    row = connection.execute(_KNOWN.filter_by(id=video_id).with_for_update()).first()
    return KnownVideo(*row) if row else None


def known_video(connection: Connection, video_id: int) -> KnownVideo:
    """One that the transaction has locked or added."""
    return KnownVideo(*connection.execute(_KNOWN.filter_by(id=video_id)).one())


def load_absent_videos(connection: Connection) -> list[KnownVideo]:
    absent = _KNOWN.where(videos.c.absent, ~_IS_DELETED)
    rows = connection.execute(absent.order_by(videos.c.name, videos.c.id))
    return [KnownVideo(*row) for row in rows]


def add_video(connection: Connection, content_hash: str, name: str, facts: VideoFacts) -> int:
    video_id = ids.video_id(content_hash)
    row = {"id": video_id, "content_hash": content_hash, "name": name, "held": False}
    connection.execute(insert(videos), row | asdict(facts))
    return video_id


def update_video(connection: Connection, video_id: int, **changes: object) -> None:
    connection.execute(update(videos).filter_by(id=video_id).values(changes))


def hold_video(connection: Connection, video_id: int, *, by_manager: bool = False) -> None:
    """A manager's hold never takes the place of another."""
    stays_theirs = by_manager and ~videos.c.held | videos.c.held_by_manager
    update_video(connection, video_id, held=True, held_by_manager=stays_theirs)


def delete_video(connection: Connection, video_id: int) -> None:
    """All of it goes but what protects it: its pins, corrections, hold and collection."""
    has_pins = videos.c.id.in_(_labelled())
    is_protected = videos.c.held | has_pins | (videos.c.collection != "")
    connection.execute(delete(videos).filter_by(id=video_id).where(~is_protected))
    of_words = passage_sets, tracks, readings, edited_lines, chapters, spoken_languages
    for table in (runs, sources, *of_words, mask_tracks, masked_keyframes):
        connection.execute(delete(table).filter_by(video_id=video_id))
    blank = asdict(Metadata()) | {"collection": videos.c.collection}
    update_video(connection, video_id, absent=True, folder="", examined=[], masked_as="", **blank)
    connection.execute(insert(deleted_videos).values(id=video_id).on_conflict_do_nothing())


def _labelled(*, by_admins: bool = False) -> CompoundSelect[int]:
    """The videos that have pins, or corrections of their masks."""
    return union(
        *(
            select(table.c.video_id).where(~table.c.by_manager if by_admins else true())
            for table in (pins, mask_corrections)
        )
    )


def was_deleted(connection: Connection, video_id: int) -> bool:
    return bool(connection.scalar(select(select(deleted_videos).filter_by(id=video_id).exists())))


def deleted_ids(connection: Connection) -> set[int]:
    return set(connection.scalars(select(deleted_videos.c.id)))


def undelete(connection: Connection, video_id: int) -> None:
    connection.execute(delete(deleted_videos).filter_by(id=video_id))


def note_name(connection: Connection, video_id: int, name: str) -> None:
    upsert = insert(video_names).values(name=name.casefold(), video_id=video_id)
    connection.execute(upsert.on_conflict_do_update(video_names.primary_key, set_=upsert.excluded))


def later_bearers(connection: Connection, video_id: int, name: str) -> list[Namesake]:
    """The other videos, deleted ones too, that have borne a name since this one last did."""
    named = select(video_names).filter_by(name=name.casefold()).cte()
    own = select(named.c.seen).filter_by(video_id=video_id).scalar_subquery()
    query = (
        select(
            named.c.video_id,
            func.coalesce(videos.c.collection, ""),
            named.c.video_id.in_(_labelled()),
            videos.c.held.is_(True),
            named.c.video_id.in_(_labelled(by_admins=True)),
            videos.c.held_by_manager.is_(True),
        )
        .outerjoin(videos, videos.c.id == named.c.video_id)
        .where(named.c.video_id != video_id, own.is_(None) | (named.c.seen >= own))
    )
    return [Namesake(*row) for row in connection.execute(query)]


def _load(connection: Connection, query: Select[*tuple[Any, ...]]) -> dict[int, Video]:
    rows = connection.execute(query.order_by(videos.c.id)).mappings()
    return {row["id"]: _video(row) for row in rows}


def _video(row: RowMapping) -> Video:
    facts = VideoFacts(*(row[name] for name in _FACTS))
    metadata = Metadata(*(row[name] for name in _METADATA))
    served = ("held", "run_id", "stamp", "shot_count", "model", "held_by_manager")
    plain = {name: row[name] for name in (*served, "masks_stamp", "masked_as")}
    plain["drawn_faces"] = tuple(merged(map(Span._make, row["drawn"] or ())))
    examined = frozenset(map(MaskKind, row["examined"]))
    return Video(
        row["id"], row["content_hash"], row["name"], facts, metadata, examined=examined, **plain
    )
