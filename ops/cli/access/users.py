"""`shotbase user`"""

import sys
from typing import Annotated

import typer

from ops.cli.access import rosters
from ops.cli.connection import connect
from ops.cli.options import list_option
from ops.cli.output import JsonFlag, print_json, print_message, print_table, say

app = typer.Typer(name="user", help="Add users, and give them roles.", no_args_is_help=True)
app.add_typer(rosters.app)

_Name = Annotated[str, typer.Argument(help="What the user signs in as.")]
_Roles = Annotated[list[str] | None, list_option("--role", "ROLE", "A role to hold")]
_Password = Annotated[
    str | None,
    typer.Option(help="Give - to read it from standard input. Left out, one is generated."),
]


@app.command("add")
def add_user(
    name: _Name, roles: _Roles = None, password: _Password = None, as_json: JsonFlag = False
) -> None:
    """Add a user. Prints a generated password unless given one."""
    from shotbase.v1.admin_pb2 import AddUserRequest

    request = AddUserRequest(name=name, roles=roles, password=_read_password(password))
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
        print_table(("user", "roles"), ((u.name, ", ".join(u.roles)) for u in found.users))


@app.command("set-roles")
def set_roles(name: _Name, roles: _Roles = None, as_json: JsonFlag = False) -> None:
    """Give a user exactly these roles, or none."""
    from shotbase.v1.admin_pb2 import SetRolesRequest

    with connect() as client:
        client.admin.SetRoles(SetRolesRequest(name=name, roles=roles))
    held = ", ".join(roles or ["no role"])
    report(f"{name} now holds {held}.", as_json, {"name": name, "roles": roles or []})


@app.command("set-password")
def set_password(name: _Name, password: _Password = None, as_json: JsonFlag = False) -> None:
    """Replace a user's password, and revoke their tokens."""
    from shotbase.v1.admin_pb2 import SetPasswordRequest

    request = SetPasswordRequest(name=name, password=_read_password(password))
    with connect() as client:
        generated = client.admin.SetPassword(request).password
    message = f"Changed the password of {name}, and revoked their tokens."
    report(message, as_json, {"name": name}, password=generated)


@app.command("remove")
def remove_user(name: _Name, as_json: JsonFlag = False) -> None:
    """Remove a user and their tokens."""
    from shotbase.v1.admin_pb2 import RemoveUserRequest

    with connect() as client:
        client.admin.RemoveUser(RemoveUserRequest(name=name))
    report(f"Removed {name}.", as_json, {"name": name})


def _read_password(given: str | None) -> str | None:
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
