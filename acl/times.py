"""Times in a video and moments on the calendar, as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

from catalog.errors import InvalidInput

_SECONDS = re.compile(r"(\d{1,9}(?:\.\d{1,30})?) ?s?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,5}):(?=[0-5]?\d:))?(\d{1,7}):([0-5]\d(?:[.,]\d{1,30})?)", re.ASCII)
# Only those that cannot be misread, as 01/02/2030 can.
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def parse_seconds(text: str) -> float:
    """`90`, `1:30` or `00:01:30.5`."""
    if plain := _SECONDS.fullmatch(text):
        return float(plain[1])
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (Decimal(part.replace(",", ".")) for part in clock.groups("0"))
        return float(hours * 3600 + minutes * 60 + seconds)
    raise InvalidInput(f'"{text[:200]}" is not a time in a video. Write 90, 1:30 or 00:01:30.5.')


def format_seconds(seconds: float) -> str:
    """The shortest text that `parse_seconds` reads as exactly this number."""
    return format(Decimal(str(seconds)).normalize(), "f")


def parse_moment(text: str) -> datetime:
    """A date, which means midnight UTC, or an ISO 8601 date and time with its zone."""
    for spelling in _DATES:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), spelling).replace(tzinfo=UTC)
    try:
        moment = datetime.fromisoformat(re.sub(r" ?(UTC|Z)$", "Z", text.upper()))
        if moment.tzinfo is None:
            raise InvalidInput(f'"{text}" has no time zone. Add Z for UTC, or one such as +02:00.')
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(
            f'"{text[:200]}" is not a date in the form year-month-day. '
            "Write 2030-06-30 or 2030-06-30T17:00+02:00."
        ) from None


def format_moment(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z")
