"""Air times as spreadsheets write them. What could mean two moments is refused."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from catalog.errors import InvalidInput, choose

_DAY_FIRST = {"dmy": (True,), "mdy": (False,)}
_LONGEST = 100  # characters
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)(?!\d)")
_YEAR_FIRST_OR_NAMED_MONTH = re.compile(r"^\d{4}(\D|\d{4})|[^\W\d]{3}")
_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[-+]\d)")
_UNLIKE_DAYS = datetime(2004, 1, 1, tzinfo=UTC), datetime(2008, 3, 2, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Calendar:
    """How to read what a date leaves open."""

    day_first: tuple[bool, ...] = (True, False)  # the orders that it may be in
    zone: tzinfo = UTC

    @classmethod
    def of(cls, date_order: str, time_zone: str) -> "Calendar":
        orders = choose("date order", _DAY_FIRST, date_order) if date_order else (True, False)
        try:
            return cls(orders, ZoneInfo(time_zone) if time_zone else UTC)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InvalidInput(
                f'no time zone "{time_zone[:200]}". Use a name such as Europe/Paris.'
            ) from None

    def moment(self, text: str) -> datetime:
        readings = set()
        for spelling in self._spellings(text) if len(text) <= _LONGEST else ():
            with suppress(ValueError, ArithmeticError):
                readings.add(self._read(spelling))
        if not readings:
            raise InvalidInput(
                f'"{text[:_LONGEST]}" is not a whole date. Write 2030-06-30, 2030-06-30 17:00 '
                "or 2030-06-30 17:00+02:00."
            )
        if len(readings) > 1:
            raise InvalidInput(
                f'"{text}" could be two dates. State whether the day or the month is first. '
                "On the command line, give --date-order dmy or mdy."
            )
        return readings.pop()

    def _spellings(self, text: str) -> Iterator[str]:
        """Those that leave dateutil nothing to guess. It swaps a day and a month that misfit."""
        text = _BEFORE_OFFSET.sub("", text)  # it takes UTC+2 to lie west, as POSIX does
        if numbers := _YEAR_LAST.search(text):
            year = int(numbers[3])
            year = year if len(numbers[3]) == 4 else _latest_year_ending_in(year)
            for day_first in self.day_first:
                day, month = map(int, numbers.group(1, 2) if day_first else numbers.group(2, 1))
                with suppress(ValueError):
                    yield text.replace(numbers[0], date(year, month, day).isoformat())
        elif _YEAR_FIRST_OR_NAMED_MONTH.search(text):
            yield text

    def _read(self, text: str) -> datetime:
        defaults = (day.replace(tzinfo=None) for day in _UNLIKE_DAYS)
        moment, check = (parser.parse(text, default=day, tzinfos=_stated_zone) for day in defaults)
        if moment != check:
            raise ValueError("a part is missing")
        if f"{moment.year}" not in text:
            moment = moment.replace(year=_latest_year_ending_in(moment.year % 100))
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)


def _latest_year_ending_in(digits: int) -> int:
    """An archive looks back: 65 is 1965."""
    latest = datetime.now(UTC).year + 1
    return latest - (latest - digits) % 100


def _stated_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("an abbreviation, such as CST, stands for several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
