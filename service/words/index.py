"""Reading the word index. Nothing here knows who may read the words."""

from collections.abc import Collection, Iterable

import numpy as np
from sqlalchemy import BigInteger, BindParameter, Connection, func, literal, or_, select, true
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from catalog.arrays import Ints
from catalog.schema.words import lines, postings, tracks
from catalog.words import Line, Origin
from indexer.words.postings import OCCURRENCE, REACH, Occurrences, Placed
from indexer.words.terms import terms_of


def tracks_holding(
    connection: Connection, choices: Collection[frozenset[str]], origins: Iterable[Origin]
) -> tuple[Ints, Ints, Ints]:
    """The rising ids, the videos and the lengths of the tracks with every stem of some choice."""
    stem = postings.c.stem
    holding = (
        select(postings.c.track_id)
        .where(stem.in_(frozenset.union(*choices)))
        .group_by(postings.c.track_id)
        .having(or_(*(func.count().filter(stem.in_(stems)) == len(stems) for stems in choices)))
    )
    columns = map(func.array_agg, (tracks.c.id, tracks.c.video_id, tracks.c.length))
    query = select(*columns).where(tracks.c.id.in_(holding), tracks.c.origin.in_(list(origins)))
    ids, videos, lengths = (np.array(found or [], int) for found in connection.execute(query).one())
    order = np.argsort(ids)
    return ids[order], videos[order], lengths[order]


def load_occurrences(
    connection: Connection, stems: Collection[str], track_ids: Ints
) -> dict[str, Occurrences]:
    """For each of the stems, in order of place."""
    joined = func.string_agg(
        postings.c.occurrences, aggregate_order_by(literal(b""), postings.c.track_id)
    )
    query = (
        select(postings.c.stem, joined)
        .where(postings.c.stem.in_(stems), postings.c.track_id == func.any(_array(track_ids)))
        .group_by(postings.c.stem)
    )
    found = dict(connection.execute(query).all())
    return {stem: np.frombuffer(found.get(stem, b""), OCCURRENCE) for stem in stems}


def load_lines_near(connection: Connection, places: Ints) -> list[Placed]:
    """The lines that hold these places, or any within reach after them."""
    wanted = func.unnest(_array(places)).table_valued("place").render_derived()
    earlier = lines.alias()
    holder = select(func.max(earlier.c.place)).where(earlier.c.place <= wanted.c.place)
    near = (
        select(lines)
        .where(lines.c.place >= holder.correlate(wanted).scalar_subquery())
        .where(lines.c.place < wanted.c.place + REACH)
        .order_by(lines.c.place)
        .limit(REACH)  # never cuts it short, but tells the planner that the range is small
        .lateral()
    )
    origin = select(tracks.c.origin).where(tracks.c.id == near.c.track_id).scalar_subquery()
    query = select(near.c.place, near.c.start, near.c.end, near.c.text, origin).distinct()
    return [
        Placed(place, Line(start, end, text), Origin(origin).kind, terms_of(text))
        for place, start, end, text, origin in connection.execute(
            query.select_from(wanted).join(near, true())
        )
    ]


def _array(numbers: Ints) -> BindParameter[list[int]]:
    return literal(numbers.tolist(), ARRAY(BigInteger))
