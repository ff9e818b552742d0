"""A spreadsheet that lists users, such as a class."""

import re
from collections.abc import Collection

from acl.names import account_name, composed
from acl.policy import ADMIN
from catalog.blame import blaming
from catalog.errors import InvalidInput, unknown_name
from catalog.tables import heading_key, read_table

_USER_HEADINGS = ("user", "username", "login", "account")


def read_roster(
    text: str, file: str, column: str, given_roles: Collection[str], known_roles: Collection[str]
) -> dict[str, list[str]]:
    """Each user's roles: those given, and those in the column "roles", if there is one.

    The names are under the heading `column`, or under a usual one if that is empty.
    """
    key = column or "user"
    columns = {"roles": ("role", "roles"), key: [heading_key(column)] if column else _USER_HEADINGS}
    shared = {_known(role, known_roles) for role in given_roles}
    roster: dict[str, list[str]] = {}
    lines: dict[str, int] = {}
    for row in read_table(text, file, key, columns, key_suffices=True).rows:
        with blaming(f"{file}:{row.line}"):
            if key not in row.cells:
                raise InvalidInput("the row names no user")
            name = account_name("user", row.cells[key])
            if lines.setdefault(name.casefold(), row.line) != row.line:
                raise InvalidInput(f'"{name}" is already on line {lines[name.casefold()]}')
            listed = filter(None, map(str.strip, re.split("[,;]", row.cells.get("roles", ""))))
            roster[name] = sorted(shared | {_known(role, known_roles) for role in listed})
    if not roster:
        raise InvalidInput(f"{file} lists no user")
    return roster


def _known(text: str, roles: Collection[str]) -> str:
    spellings = {role.casefold(): role for role in (*roles, ADMIN)}
    role = spellings.get(composed(text).casefold())
    if role == ADMIN:  # in a list of staff, it more likely means an office job
        raise InvalidInput(
            f'"{ADMIN}" sees everything, so give it to one user at a time. '
            "On the command line, use `shotbase user add`."
        )
    if role is None:
        raise InvalidInput(unknown_name("role", text, roles))
    return role
