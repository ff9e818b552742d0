"""The rows of masks. Whatever changes a video's boxes or masked keyframes stamps it anew."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from catalog.errors import NotFound
from catalog.masks import Box, MaskKind, TimedBoxes
from catalog.schema.access import policy
from catalog.schema.base import new_stamp
from catalog.schema.library import library
from catalog.schema.masks import mask_corrections, mask_tracks, masked_keyframes
from catalog.videos import Video
from catalog.vocabulary import Span
from indexer.masks.corrections import BoxTrack, Correction
from indexer.masks.keyframes import MaskedKeyframe
from service.store.videos import update_video


def access_versions(connection: Connection) -> tuple[int | None, ...]:
    """Of the content and of the policy."""
    version = select(policy.c.version).scalar_subquery()
    return tuple(connection.execute(select(library.c.content_revision, version)).one())


def load_box_tracks(connection: Connection, video_id: int) -> list[BoxTrack]:
    query = select(*mask_tracks.c["id", "kind", "boxes"]).filter_by(video_id=video_id)
    return [
        BoxTrack(track_id, MaskKind(kind), np.frombuffer(boxes, "<f8").reshape(-1, 6))
        for track_id, kind, boxes in connection.execute(query.order_by("id"))
    ]


def save_box_tracks(
    connection: Connection, video: Video, found: Mapping[MaskKind, Sequence[TimedBoxes]]
) -> None:
    """In place of those of the same kinds. The video is locked."""
    of_kinds = mask_tracks.c.kind.in_(list(found))
    connection.execute(delete(mask_tracks).filter_by(video_id=video.id).where(of_kinds))
    if rows := [
        {"video_id": video.id, "kind": kind, "boxes": boxes.astype("<f8").tobytes()}
        for kind, tracks in found.items()
        for boxes in tracks
    ]:
        connection.execute(insert(mask_tracks), rows)
    _stamp(connection, video.id, examined=sorted(video.examined.union(found)))


def load_corrections(connection: Connection, video_id: int) -> list[Correction]:
    rows = connection.execute(select(mask_corrections).filter_by(video_id=video_id).order_by("id"))
    return [
        Correction(
            MaskKind(r.kind),
            Span(r.start, r.end),
            Box(*r.box),
            r.clears,
            r.by_manager,
            r.author,
            r.id,
        )
        for r in rows
    ]


def add_correction(connection: Connection, video_id: int, correction: Correction) -> Correction:
    row = {
        name: value for name, value in correction._asdict().items() if name not in ("id", "span")
    }
    row |= {"video_id": video_id, "box": list(correction.box), **correction.span._asdict()}
    added = connection.execute(insert(mask_corrections).returning(mask_corrections.c.id), row)
    _stamp(connection, video_id)
    return correction._replace(id=added.scalar_one())


def find_correction(connection: Connection, video_id: int, correction_id: int) -> Correction:
    for correction in load_corrections(connection, video_id):
        if correction.id == correction_id:
            return correction
    raise NotFound(f"this video has no correction {correction_id}")


def delete_correction(connection: Connection, video_id: int, correction_id: int) -> None:
    connection.execute(delete(mask_corrections).filter_by(id=correction_id))
    _stamp(connection, video_id)


def load_masked_keyframes(connection: Connection, video: Video) -> dict[float, MaskedKeyframe]:
    """By time, those of the model that is served."""
    query = select(masked_keyframes).filter_by(video_id=video.id, model=video.model)
    return {
        row.time: MaskedKeyframe(
            row.time,
            np.frombuffer(row.boxes, "<f8").reshape(-1, 4),
            np.frombuffer(row.embedding, "<f4"),
            np.frombuffer(row.visual, "<f4"),
        )
        for row in connection.execute(query)
    }


def save_masked_keyframes(
    connection: Connection, video: Video, keyframes: Iterable[MaskedKeyframe], masked_as: str
) -> None:
    connection.execute(delete(masked_keyframes).filter_by(video_id=video.id))
    if rows := [
        {
            "video_id": video.id,
            "time": one.time,
            "model": video.model,
            "boxes": one.boxes.astype("<f8").tobytes(),
            "embedding": one.embedding.astype("<f4").tobytes(),
            "visual": one.visual.astype("<f4").tobytes(),
        }
        for one in keyframes
    ]:
        connection.execute(insert(masked_keyframes), rows)
    _stamp(connection, video.id, masked_as)


def _stamp(connection: Connection, video_id: int, masked_as: str = "", **changes: object) -> None:
    update_video(connection, video_id, masks_stamp=new_stamp(), masked_as=masked_as, **changes)
