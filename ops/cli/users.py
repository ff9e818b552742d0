"""`shotbase role`, `shotbase user` and `shotbase token`"""

import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.acl import print_change
from ops.cli.connection import connect
from ops.cli.output import JsonFlag, print_json, print_message, print_table, say

role_app = typer.Typer(help="Add, list and remove roles.", no_args_is_help=True)
user_app = typer.Typer(help="Add users, and give them roles.", no_args_is_help=True)
token_app = typer.Typer(help="Make and revoke tokens for programs.", no_args_is_help=True)

Roles = Annotated[list[str] | None, typer.Option("--role", help="Repeat it for several.")]
Password = Annotated[
    str | None,
    typer.Option(help="Give - to read it from standard input. Left out, one is generated."),
]


@role_app.command("add")
def add_role(
    name: str,
    inherits: Annotated[list[str] | None, typer.Option(help="A parent role; repeatable.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a role to the policy."""
    from shotbase.v1.admin_pb2 import AddRoleRequest, Role

    request = AddRoleRequest(role=Role(name=name, inherits=inherits))
    with connect() as client:
        print_change(client.admin.AddRole(request), as_json)


@role_app.command("list")
def list_roles(as_json: JsonFlag = False) -> None:
    """List the roles, other than the built-in admin."""
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import GetPolicyRequest

    with connect() as client:
        roles = client.admin.GetPolicy(GetPolicyRequest()).roles
    if as_json:
        print_json({"roles": list(map(as_document, roles))})
    else:
        print_table(("role", "inherits"), ((r.name, ", ".join(r.inherits)) for r in roles))


@role_app.command("remove")
def remove_role(name: str, as_json: JsonFlag = False) -> None:
    """Remove a role that nobody holds and no rule names."""
    from shotbase.v1.admin_pb2 import RemoveRoleRequest

    with connect() as client:
        print_change(client.admin.RemoveRole(RemoveRoleRequest(name=name)), as_json)


@user_app.command("add")
def add_user(
    name: str, roles: Roles = None, password: Password = None, as_json: JsonFlag = False
) -> None:
    """Add a user. Prints a generated password unless given one."""
    from shotbase.v1.admin_pb2 import AddUserRequest

    request = AddUserRequest(name=name, roles=roles, password=_read_password(password))
    with connect() as client:
        generated = client.admin.AddUser(request).password
    _report(f"Added {name}.", as_json, {"name": name, "roles": roles or []}, password=generated)


@user_app.command("list")
def list_users(as_json: JsonFlag = False) -> None:
    """List the users and their roles."""
    from shotbase.v1.admin_pb2 import ListUsersRequest

    with connect() as client:
        found = client.admin.ListUsers(ListUsersRequest())
    if as_json:
        print_message(found)
    else:
        print_table(("user", "roles"), ((u.name, ", ".join(u.roles)) for u in found.users))


@user_app.command("set-roles")
def set_roles(name: str, roles: Roles = None, as_json: JsonFlag = False) -> None:
    """Give a user exactly these roles, or none."""
    from shotbase.v1.admin_pb2 import SetRolesRequest

    with connect() as client:
        client.admin.SetRoles(SetRolesRequest(name=name, roles=roles))
    held = ", ".join(roles or ["no role"])
    _report(f"{name} now holds {held}.", as_json, {"name": name, "roles": roles or []})


@user_app.command("set-password")
def set_password(name: str, password: Password = None, as_json: JsonFlag = False) -> None:
    """Replace a user's password, and revoke their tokens."""
    from shotbase.v1.admin_pb2 import SetPasswordRequest

    request = SetPasswordRequest(name=name, password=_read_password(password))
    with connect() as client:
        generated = client.admin.SetPassword(request).password
    message = f"Changed the password of {name}, and revoked their tokens."
    _report(message, as_json, {"name": name}, password=generated)


@user_app.command("remove")
def remove_user(name: str, as_json: JsonFlag = False) -> None:
    """Remove a user and their tokens."""
    from shotbase.v1.admin_pb2 import RemoveUserRequest

    with connect() as client:
        client.admin.RemoveUser(RemoveUserRequest(name=name))
    _report(f"Removed {name}.", as_json, {"name": name})


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="The user for whom it stands.")],
    until: Annotated[str | None, typer.Option(help="When it expires: 2030-06-30.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="How long it lasts.")] = None,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Print a new token. Unless told otherwise, it lasts until it is revoked."""
    from acl.times import parse_moment
    from shotbase.v1.admin_pb2 import CreateTokenRequest

    if days and until is not None:
        raise InvalidInput("give either --days or --until")
    expires = datetime.now(UTC) + timedelta(days) if days else None
    expires = expires if until is None else parse_moment(until)
    with connect() as client:
        made = client.admin.CreateToken(CreateTokenRequest(user=name, label=label, expires=expires))
    message = f"Made token {made.token_id} for {name}."
    _report(message, as_json, {"user": name, "token_id": made.token_id}, token=made.token)


@token_app.command("list")
def list_tokens(name: Annotated[str, typer.Argument()] = "", as_json: JsonFlag = False) -> None:
    """List a user's tokens, or everyone's."""
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListTokensRequest

    with connect() as client:
        found = as_document(client.admin.ListTokens(ListTokensRequest(user=name)))
    if as_json:
        print_json(found)
    else:
        header = ("token_id", "user", "label", "created", "expires")
        print_table(header, ([t.get(key, "never") for key in header] for t in found["tokens"]))


@token_app.command("revoke")
def revoke_token(token_id: str, as_json: JsonFlag = False) -> None:
    """Revoke a token, by the id that `token list` gives it."""
    from shotbase.v1.admin_pb2 import RevokeTokenRequest

    with connect() as client:
        client.admin.RevokeToken(RevokeTokenRequest(token_id=token_id))
    _report(f"Revoked {token_id}.", as_json, {"token_id": token_id})


def _read_password(given: str | None) -> str | None:
    """Other local users can read a command's arguments, but not its input."""
    if given != "-":
        return given
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _report(message: str, as_json: bool, document: dict[str, object], **secrets: str) -> None:
    """A new secret stands alone on standard output, for a script to take."""
    made = {kind: secret for kind, secret in secrets.items() if secret}
    say(" ".join([message, *(f"The {kind} cannot be shown again." for kind in made)]))
    if as_json:
        print_json(document | made)
    elif made:
        print(*made.values())
