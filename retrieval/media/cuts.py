"""The cut list: which frames of a reel are copied, and which are encoded.

Playback, skims, clips and exports all go by it. What is not proved safe to copy is encoded.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Ints, Mask
from catalog.masks import Covers
from catalog.spans import TOLERANCE, starts_inside
from catalog.vocabulary import Span
from indexer.media import aac
from indexer.media.packet_tables import PictureTable, SoundTable
from retrieval.media.reel import EVERYTHING, Piece, Reel

SILENCE = -1  # in place of a row of sound
_LONGEST_DELAY = 0.5  # seconds by which a copied frame may be decoded ahead of its turn


class Cut(NamedTuple):
    piece: Piece
    play: Span
    copied: range = range(0)  # rows of the picture table; none if its frames are encoded


def cut_list(
    table: PictureTable, reel: Reel, window: Span = EVERYTHING, longest_frame: float = math.inf
) -> list[Cut]:
    """Cuts that cover a window of play time, and hold the frames that begin in it.

    A frame that stays on show for more than `longest_frame` seconds is not copied.
    """
    return [
        cut
        for piece in reel.during(window)
        for cut in _cuts_of(table.rows, piece, window, longest_frame)
    ]


def _cuts_of(rows: NDArray[np.void], piece: Piece, window: Span, longest: float) -> Iterator[Cut]:
    play = Span(max(piece.play.start, window.start), min(piece.play.end, window.end))
    start, end = map(piece.source_time, play)
    shown = rows["shown"]
    first, last = (bisect_left(shown, time - TOLERANCE) for time in (start, end))
    ends = np.append(shown[first + 1 : last], end)[: last - first]
    is_copied = _is_copied(rows[first:last], ends, longest, piece.covers)
    reached = play.start
    for begin, stop in np.flatnonzero(np.diff(is_copied, prepend=0, append=0)).reshape(-1, 2):
        since, until = (
            round(piece.play_time(float(time)), 6)
            for time in (shown[first + begin], ends[stop - 1])
        )
        # If no permitted frame is on show before it, the first frame takes that time too.
        is_first = begin == 0 and not (first and starts_inside(shown[first - 1], piece.permitted))
        if since - reached <= (longest if is_first else 2 * TOLERANCE):
            since = reached
        else:
            yield Cut(piece, Span(reached, since))
        reached = play.end if stop == len(ends) else until
        yield Cut(piece, Span(since, reached), range(first + begin, first + stop))
    if reached < play.end:
        yield Cut(piece, Span(reached, play.end))


def _is_copied(
    rows: NDArray[np.void], ends: NDArray[np.float64], longest: float, covers: Covers
) -> Mask:
    """Whether each row lies between an entry and an exit, with only fit frames between them.

    Such a run decodes by itself, and holds exactly the frames that `shown` lists beside it.
    """
    place, shown = np.arange(len(rows)), rows["shown"]
    is_fit = rows["is_understood"] & (ends - shown <= longest)
    is_fit &= shown - rows["time"] <= _LONGEST_DELAY
    is_fit &= ~covers.has_boxes(shown)
    entry = np.maximum.accumulate(np.where(rows["is_entry"], place, -1))
    is_reached = entry > np.maximum.accumulate(np.where(is_fit, -1, place))
    # Entries rise, so the least that a later exit goes back to is that of the next exit.
    entry_of_exit = np.where(is_reached & rows["is_exit"], entry, len(rows))
    is_copied: Mask = np.minimum.accumulate(entry_of_exit[::-1])[::-1] == entry
    return is_copied


def sound_slots(span: Span, rate: int) -> range:
    """The packets of sound that begin in a span of play time. All lie on one grid from time 0."""
    return range(*(-(-round(time * rate) // aac.FRAME) for time in span))


def sound_cuts(table: SoundTable, reel: Reel, window: Span) -> Ints:
    """For each slot of the window, the row of the packet to copy into it, or `SILENCE`.

    A packet moves to the nearest slot, so sound is never over half a packet from its pictures.
    """
    rate, samples = table.form.rate, table.rows["sample"]
    slots = sound_slots(Span(max(window.start, reel.start), min(window.end, reel.end)), rate)
    chosen = np.full(len(slots), SILENCE)
    for piece in reel.during(window):
        own = sound_slots(piece.play, rate)
        shift = round(piece.play_time(0) * rate) + aac.FRAME // 2
        for since, until in piece.covers.audible(piece.permitted):
            earliest = math.ceil(since * rate) + table.margin if since > 0 else 0  # none precedes 0
            latest = until * rate - table.margin - aac.FRAME
            begin = max(max(own.start, slots.start) * aac.FRAME - shift, earliest)
            end = min(min(own.stop, slots.stop) * aac.FRAME - shift, latest)
            first, last = bisect_left(samples, begin), bisect_left(samples, end)
            chosen[(samples[first:last] + shift) // aac.FRAME - slots.start] = np.arange(
                first, last
            )
    return chosen
