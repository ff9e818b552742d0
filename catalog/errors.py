"""Errors whose message is fit to show: each names the cause and, where it can, the remedy.

Commands and options are named only in a last sentence that begins "On the command line", which the
web page leaves out.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

_T = TypeVar("_T")
_Name = TypeVar("_Name", bound=str)


class ShotbaseError(Exception):
    """The adapters turn each subclass into a status code or one line on standard error."""


class InvalidInput(ShotbaseError):
    """A request or a file is wrong, whatever the state of the library."""


class NotFound(ShotbaseError):
    """The thing does not exist, or is hidden: the two are never told apart."""


class Unauthenticated(ShotbaseError):
    """The credentials are missing, wrong, expired or revoked."""


class PermissionDenied(ShotbaseError):
    """The user may know of the thing, but may not do this with it."""


class Refused(ShotbaseError):
    """A well-formed request that the present state forbids, such as removing the last admin."""


class Conflict(ShotbaseError):
    """Someone else changed the thing since the caller read it."""


class LimitExceeded(ShotbaseError):
    """Too many requests; a later one may succeed."""


class Unavailable(ShotbaseError):
    """Something that Shotbase depends on cannot be reached."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a misspelt name, with the nearest known one."""
    name = name[:200]
    nearest = get_close_matches(name, list(known), n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return f'no {kind} "{name}".{hint}'


def bad_page_token() -> InvalidInput:
    return InvalidInput("the page token is not one that this call gave")


def one_of(kind: str, names: Iterable[_Name], text: str) -> _Name:
    """One of a few names, or of a `StrEnum`'s members, however it is cased or spaced."""
    known, wanted = list(names), text.strip().lower().replace(" ", "_").replace("-", "_")
    for name in known:
        if name == wanted:
            return name
    raise InvalidInput(f'no {kind} "{text[:200]}". Use one of: {", ".join(known)}')


def choose(kind: str, choices: Mapping[str, _T], text: str) -> _T:
    """What `one_of` the keys stands for."""
    return choices[one_of(kind, choices, text)]
