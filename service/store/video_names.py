"""What videos are and were called, deleted ones too. For the audit, which outlives them."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select, union

from catalog.schema.videos import video_names, videos


def last_names(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    """That of a deleted video may be known only in lower case."""
    former = select(*video_names.c["video_id", "name"]).where(video_names.c.video_id.in_(ids))
    present = select(*videos.c["id", "name"]).where(videos.c.id.in_(ids))
    queries = former.order_by(video_names.c.seen), present
    return {video: name for query in queries for video, name in connection.execute(query)}


def ever_named(connection: Connection, name: str) -> list[int]:
    """In any letter case."""
    former = select(video_names.c.video_id).filter_by(name=name.casefold())
    present = select(videos.c.id).where(func.lower(videos.c.name) == func.lower(name))
    return list(connection.scalars(union(former, present)))


def named_with(connection: Connection, part: str) -> list[int]:
    """Those with this in their title, or in any name that they have had."""
    in_former = video_names.c.name.contains(part.casefold(), autoescape=True)
    in_present = videos.c.name.concat("\n").concat(videos.c.title).icontains(part, autoescape=True)
    both = select(video_names.c.video_id).where(in_former), select(videos.c.id).where(in_present)
    return list(connection.scalars(union(*both)))
