"""`shotbase user`"""

import sys
from datetime import UTC
from typing import TYPE_CHECKING, Annotated

import typer

from acl.times import format_moment
from catalog.errors import InvalidInput
from ops.cli.access import rosters
from ops.cli.connection import connect
from ops.cli.options import list_option
from ops.cli.output import JsonFlag, print_json, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.admin_pb2 import User

app = typer.Typer(name="user", help="Add users, and give them roles.", no_args_is_help=True)
app.add_typer(rosters.app)

_ENDED = "revoked their tokens, and suspended their share links"
_Name = Annotated[str, typer.Argument(help="What the user signs in as.")]
_Roles = Annotated[list[str] | None, list_option("--role", "ROLE", "A role to hold")]
_Password = Annotated[
    str | None,
    typer.Option(help="Give - to read it from standard input. Left out, one is generated."),
]


@app.command("add")
def add_user(
    name: _Name,
    roles: _Roles = None,
    password: _Password = None,
    until: rosters.Until = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a user. Prints a generated password unless given one."""
    from shotbase.v1.admin_pb2 import AddUserRequest

    request = AddUserRequest(
        name=name, roles=roles, password=read_password(password), expires=until
    )
    with connect() as client:
        generated = client.admin.AddUser(request).password
    message = f"Added {name}." if roles else f"Added {name}, who holds no role: see `set-roles`."
    report(message, as_json, {"name": name, "roles": roles or []}, password=generated)


@app.command("list")
def list_users(as_json: JsonFlag = False) -> None:
    """List the users and their roles."""
    from shotbase.v1.admin_pb2 import ListUsersRequest

    with connect() as client:
        found = client.admin.ListUsers(ListUsersRequest())
    if as_json:
        print_message(found)
    else:
        header = ("user", "roles", "state", "expires", "signs in by", "full name")
        print_table(header, map(_user_cells, found.users))


def _user_cells(user: "User") -> tuple[str, ...]:
    expires = format_moment(user.expires.ToDatetime(UTC)) if user.HasField("expires") else "never"
    roles, way = ", ".join(user.roles), user.issuer or "password"
    return user.name, roles, user.state, expires, way, user.full_name


@app.command("set-roles")
def set_roles(name: _Name, roles: _Roles = None, as_json: JsonFlag = False) -> None:
    """Give a user exactly these roles, or none, beside any that their groups give."""
    from shotbase.v1.admin_pb2 import SetRolesRequest

    with connect() as client:
        held = list(client.admin.SetRoles(SetRolesRequest(name=name, roles=roles)).roles)
    message = f"{name} now holds {', '.join(held) or 'no role'}."
    report(message, as_json, {"name": name, "roles": held})


@app.command()
def disable(name: _Name, as_json: JsonFlag = False) -> None:
    """Keep a user from signing in, revoke their tokens, and suspend their share links."""
    _set_disabled(name, True, as_json)


@app.command()
def enable(name: _Name, as_json: JsonFlag = False) -> None:
    """Let a disabled user sign in again."""
    _set_disabled(name, False, as_json)


def _set_disabled(name: str, disabled: bool, as_json: bool) -> None:
    from shotbase.v1.admin_pb2 import SetDisabledRequest

    with connect() as client:
        client.admin.SetDisabled(SetDisabledRequest(name=name, disabled=disabled))
    message = f"Disabled {name}, {_ENDED}." if disabled else f"Enabled {name}."
    report(message, as_json, {"name": name, "disabled": disabled})


@app.command("set-expiry")
def set_expiry(
    name: _Name,
    until: rosters.Until = None,
    never: Annotated[bool, typer.Option("--never", help="Let the account last.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say when a user's account ends."""
    from shotbase.v1.admin_pb2 import SetExpiryRequest

    if never == bool(until):
        raise InvalidInput("give either --until or --never")
    with connect() as client:
        client.admin.SetExpiry(SetExpiryRequest(name=name, expires=until))
    expires = format_moment(until) if until else None
    report(f"{name} expires {expires or 'never'}.", as_json, {"name": name, "expires": expires})


@app.command("set-password")
def set_password(name: _Name, password: _Password = None, as_json: JsonFlag = False) -> None:
    """Replace a user's password, revoke their tokens, and suspend their share links."""
    from shotbase.v1.admin_pb2 import SetPasswordRequest

    request = SetPasswordRequest(name=name, password=read_password(password))
    with connect() as client:
        generated = client.admin.SetPassword(request).password
    message = f"Changed the password of {name}, {_ENDED}."
    report(message, as_json, {"name": name}, password=generated)


@app.command("remove")
def remove_user(name: _Name, as_json: JsonFlag = False) -> None:
    """Remove a user and their tokens."""
    from shotbase.v1.admin_pb2 import RemoveUserRequest

    with connect() as client:
        client.admin.RemoveUser(RemoveUserRequest(name=name))
    report(f"Removed {name}.", as_json, {"name": name})


def read_password(given: str | None) -> str | None:
    """Other local users can read a command's arguments, but not its input."""
    if given != "-":
        return given
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def report(message: str, as_json: bool, document: dict[str, object], **secrets: str) -> None:
    """A new secret stands alone on standard output, for a script to take."""
    made = {kind: secret for kind, secret in secrets.items() if secret}
    say(" ".join([message, *(f"The {kind} cannot be shown again." for kind in made)]))
    if as_json:
        print_json(document | made)
    elif made:
        print(*made.values())
