"""Air times as spreadsheets write them. What could mean two moments is refused."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from catalog.errors import InvalidInput, choose

_DAY_FIRST = {"dmy": (True,), "mdy": (False,)}
_YEAR_FIRST = re.compile(r"\d{4}(\D|\d{4})")
_LONGEST = 100  # characters
_UNLIKE_DAYS = datetime(2004, 1, 1), datetime(2008, 3, 2)  # noqa: DTZ001 - they fill in missing parts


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
        orders = (False,) if _YEAR_FIRST.match(text) else self.day_first
        try:
            if len(text) > _LONGEST:
                raise ValueError
            readings = {self._read(text, day_first) for day_first in orders}
        except (ValueError, ArithmeticError):
            raise InvalidInput(
                f'"{text[:_LONGEST]}" is not a whole date. Write 2030-06-30, 2030-06-30 17:00 '
                "or 2030-06-30 17:00+02:00."
            ) from None
        if len(readings) > 1:
            raise InvalidInput(f'"{text}" could be two dates. Give --date-order dmy or mdy.')
        return readings.pop()

    def _read(self, text: str, day_first: bool) -> datetime:
        moment, check = (
            parser.parse(text, default=day, dayfirst=day_first, tzinfos=_stated_zone)
            for day in _UNLIKE_DAYS
        )
        if moment != check:
            raise ValueError("a part is missing")
        if f"{moment.year}" not in text and moment.year > datetime.now(UTC).year + 1:
            moment = moment.replace(year=moment.year - 100)  # two digits, in an archive
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)


def _stated_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("an abbreviation, such as CST, stands for several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
