"""One permitted frame as a JPEG."""

from contextlib import closing
from io import BytesIO

from PIL import Image

from catalog.errors import InvalidInput, NotFound
from catalog.masks import NO_COVERS, Covers
from catalog.spans import TOLERANCE, starts_inside
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.masks.filling import filled
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame

THUMBNAIL_TYPE = "image/jpeg"
WIDTHS = range(16, 1921)
_QUALITY = 85


def thumbnail(
    source: Location, span: Span, time: float, width: int, covers: Covers = NO_COVERS
) -> bytes:
    """The frame on show at `time`, or else the nearest that starts inside the span.

    It is upright, and `width` pixels wide unless the source is narrower.
    """
    check_width(width)
    frame = _frame_inside(source, span, max(span.start, min(time, span.end - 3 * TOLERANCE)))
    frame = filled(frame, covers.at(frame.time))
    full_width, full_height = frame.display.size()
    width = min(width, full_width)
    picture = frame.picture_of_size(width, max(1, round(full_height * width / full_width)))
    buffer = BytesIO()
    Image.fromarray(picture).save(buffer, "JPEG", quality=_QUALITY)
    return buffer.getvalue()


def check_width(width: int) -> None:
    if width not in WIDTHS:
        raise InvalidInput(f"a thumbnail is {WIDTHS[0]} to {WIDTHS[-1]} pixels wide, not {width}")


def _frame_inside(source: Location, span: Span, time: float) -> Frame:
    with closing(read_frames(source, time + TOLERANCE, threads=1)) as frames:
        for frame in frames:
            if starts_inside(frame.time, span):
                return frame
            if frame.time > time:
                break
    raise NotFound(f"no frame starts between {span.start:.3f} and {span.end:.3f} seconds")
