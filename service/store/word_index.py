"""Reading the word index. Nothing here knows who may read the words."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
from sqlalchemy import (
    BigInteger,
    Cast,
    Connection,
    Executable,
    Text,
    any_,
    bindparam,
    case,
    func,
    literal,
    or_,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from catalog.arrays import Ints
from catalog.schema.words import lines, postings, tracks
from catalog.words import Line, Origin
from indexer.words.postings import OCCURRENCE, REACH, Occurrences, Placed
from indexer.words.terms import terms_of

_KIND = case({origin.value: origin.kind.number for origin in Origin}, value=tracks.c.origin)


def all_tracks(connection: Connection) -> tuple[Ints, Ints, Ints]:
    """Their rising ids, their videos, and the numbers of their kinds."""
    query = select(*map(func.array_agg, (tracks.c.id, tracks.c.video_id, _KIND)))
    ids, videos, kinds = (np.array(found or [], int) for found in connection.execute(query).one())
    order = np.argsort(ids)
    return ids[order], videos[order], kinds[order]


def tracks_holding(
    connection: Connection, choices: Collection[frozenset[str]], origins: Iterable[Origin]
) -> tuple[Ints, Ints, Ints, Ints]:
    """As `all_tracks`, with their lengths third, for those with every stem of some choice."""
    given = {f"choice{number}": list(stems) for number, stems in enumerate(choices)}
    given |= {"stems": list(frozenset.union(*choices)), "origins": [one.value for one in origins]}
    found = connection.execute(_holding(len(choices)), given).one()
    ids, videos, lengths, kinds = (np.array(column or [], int) for column in found)
    order = np.argsort(ids)
    return ids[order], videos[order], lengths[order], kinds[order]


@lru_cache(64)
def _holding(choices: int) -> Executable:
    """Kept, since building it takes longer than running it."""
    stem = postings.c.stem
    each = (bindparam(f"choice{number}", type_=ARRAY(Text)) for number in range(choices))
    holding = (
        select(postings.c.track_id)
        .where(stem == any_(bindparam("stems", type_=ARRAY(Text))))
        .group_by(postings.c.track_id)
        .having(or_(*(func.count().filter(stem == any_(c)) == func.cardinality(c) for c in each)))
    )
    columns = map(func.array_agg, (tracks.c.id, tracks.c.video_id, tracks.c.length, _KIND))
    is_wanted = tracks.c.origin == any_(bindparam("origins", type_=ARRAY(Text)))
    return select(*columns).where(tracks.c.id.in_(holding), is_wanted)


def load_occurrences(
    connection: Connection, stems: Collection[str], track_ids: Ints
) -> dict[str, Occurrences]:
    """For each of the stems, in order of place."""
    wanted = func.unnest(literal(list(stems), ARRAY(Text))).table_valued("stem").render_derived()
    joined = func.string_agg(
        postings.c.occurrences, aggregate_order_by(literal(b""), postings.c.track_id)
    )
    # Asked for several stems at once, the planner would read every posting of the tracks.
    of_stem = select(joined).where(
        postings.c.stem == wanted.c.stem, postings.c.track_id == func.any(_array(track_ids))
    )
    found = connection.execute(select(wanted.c.stem, of_stem.scalar_subquery()))
    return {stem: np.frombuffer(packed or b"", OCCURRENCE) for stem, packed in found}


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


def _array(numbers: Ints) -> Cast[Sequence[int]]:
    """As one literal. The driver would write an expression for each number, to be parsed singly."""
    return literal("{" + ",".join(map(str, numbers.tolist())) + "}").cast(ARRAY(BigInteger))
