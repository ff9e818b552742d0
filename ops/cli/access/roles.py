"""`shotbase role`"""

from typing import Annotated

import typer

from ops.cli.access.policy_output import print_change
from ops.cli.connection import connect
from ops.cli.options import list_option
from ops.cli.output import JsonFlag, print_json, print_table

app = typer.Typer(name="role", help="Add, list and remove roles.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(help="Such as student.")]


@app.command()
def add(
    name: _Name,
    inherits: Annotated[
        list[str] | None, list_option("--inherits", "ROLE", "Take on its allows and its denies")
    ] = None,
    groups: Annotated[
        list[str] | None, list_option("--group", "GROUP", "Of the sign-on provider, to hold it")
    ] = None,
    shares: Annotated[bool, typer.Option("--shares", help="It may make share links.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a role. It sees nothing until a rule allows it."""
    from shotbase.v1.admin_pb2 import AddRoleRequest, Role

    request = AddRoleRequest(role=Role(name=name, inherits=inherits, groups=groups, shares=shares))
    with connect() as client:
        print_change(client.admin.AddRole(request), as_json)


@app.command("list")
def list_roles(as_json: JsonFlag = False) -> None:
    """List the roles, other than the built-in admin."""
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import GetPolicyRequest

    with connect() as client:
        roles = client.admin.GetPolicy(GetPolicyRequest()).roles
    if as_json:
        print_json({"roles": list(map(as_document, roles))})
    else:
        rows = (
            (r.name, ", ".join(r.inherits), ", ".join(r.groups), "yes" * r.shares) for r in roles
        )
        print_table(("role", "inherits", "groups", "shares"), rows)


@app.command()
def remove(name: _Name, as_json: JsonFlag = False) -> None:
    """Remove a role that nobody holds and no rule names."""
    from shotbase.v1.admin_pb2 import RemoveRoleRequest

    with connect() as client:
        print_change(client.admin.RemoveRole(RemoveRoleRequest(name=name)), as_json)
