"""`shotbase user import` and `shotbase user remove-listed`"""

import csv
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput, Refused
from ops.cli.connection import connect
from ops.cli.options import EncodingOption, date_option, list_option
from ops.cli.output import JsonFlag, counted, print_json, progress_bar, say

if TYPE_CHECKING:
    from shotbase import Client

app = typer.Typer()

Until = Annotated[datetime | None, date_option("--until", "When the account expires: 2030-06-30.")]
_File = Annotated[Path, typer.Argument(help='CSV with a column "user", and perhaps "roles".')]
_Column = Annotated[str, typer.Option(help='The heading above the names, if not "user".')]


@app.command("import")
def import_users(
    file: _File,
    roles: Annotated[list[str] | None, list_option("--role", "ROLE", "For them all")] = None,
    passwords: Annotated[
        Path, typer.Option("--output", "-o", help="A new file for the new users' passwords.")
    ] = Path("passwords.csv"),
    set_roles: Annotated[
        bool, typer.Option("--set-roles", help="Replace the roles of those who exist already.")
    ] = False,
    until: Until = None,
    column: _Column = "",
    encoding: EncodingOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Add the users that a spreadsheet lists, such as a class."""
    from shotbase.v1.admin_pb2 import SetExpiryRequest, SetRolesRequest

    with connect() as client:
        roster, held = _read(client, file, column, encoding, roles or ())
        new = {name: roles for name, roles in roster.items() if name not in held}
        changed = [name for name in roster if name in held and held[name] != roster[name]]
        if changed and not set_roles:
            raise Refused(
                f"{counted(len(changed), 'user')} in the list already held other roles: "
                f"{', '.join(changed[:10])}. If they are the same people, add --set-roles."
            )
        if new:
            _add(client, new, passwords, until)
        for name in changed:
            client.admin.SetRoles(SetRolesRequest(name=name, roles=roster[name]))
        for name in roster.keys() & held.keys() if until else ():
            client.admin.SetExpiry(SetExpiryRequest(name=name, expires=until))
    say(f"Added {counted(len(new), 'user')}, and changed the roles of {len(changed):,}.")
    if new:
        say(f"Hand out the passwords in {passwords}, and then delete it.")
    if as_json:
        print_json({"added": list(new), "changed": changed})


@app.command()
def remove_listed(
    file: _File, column: _Column = "", encoding: EncodingOption = "", as_json: JsonFlag = False
) -> None:
    """Remove the users that a spreadsheet lists."""
    from shotbase.v1.admin_pb2 import RemoveUserRequest

    with connect() as client:
        roster, held = _read(client, file, column, encoding, ())
        removed = [name for name in roster if name in held]
        for name in removed:
            client.admin.RemoveUser(RemoveUserRequest(name=name))
    say(f"Removed {counted(len(removed), 'user')} of the {len(roster):,} in the list.")
    if as_json:
        print_json({"removed": removed})


def _read(
    client: "Client", file: Path, column: str, encoding: str, roles: Sequence[str]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The roles of each user by the file, and by the library."""
    from acl.policy import ADMIN
    from acl.roster import read_roster
    from catalog.tables import decoded, encoding_of
    from shotbase.v1.admin_pb2 import GetPolicyRequest, ListUsersRequest

    known = {role.name for role in client.admin.GetPolicy(GetPolicyRequest()).roles}
    users = client.admin.ListUsers(ListUsersRequest()).users
    held = {user.name: list(user.roles) for user in users}
    content = file.read_bytes()
    roster = read_roster(decoded(content, file.name, encoding), file.name, column, roles, known)
    accented = [name for name in roster if not name.isascii()]
    guess = encoding_of(content, file.name) if accented and not encoding else None
    if guess and not guess.lower().startswith("utf"):
        raise InvalidInput(
            f'{file.name} is not Unicode. If "{accented[0]}" is right, add --encoding {guess}. '
            'If not, save the file as "CSV UTF-8".'
        )
    spellings = {name.casefold(): name for name in held}
    roster = {spellings.get(name.casefold(), name): roles for name, roles in roster.items()}
    # Whoever chose that name at the provider would get the roles that were meant for another.
    if external := [user.name for user in users if user.issuer and user.name in roster]:
        raise Refused(
            f"{file.name} lists {', '.join(external[:10])}, whose roles follow their groups at "
            "the sign-on provider. Take that row out."
        )
    # A class list may well name its teacher, who would be demoted or removed with the class.
    if admins := [name for name in roster if ADMIN in held.get(name, ())]:
        raise Refused(
            f"{file.name} lists the admin {', '.join(admins[:10])}, and a list changes no admin. "
            "Take that row out."
        )
    return roster, held


def _add(
    client: "Client", new: Mapping[str, list[str]], passwords: Path, expires: datetime | None
) -> None:
    """Each password is written as soon as it is made, so that a break loses none."""
    from shotbase.v1.admin_pb2 import AddUserRequest

    if passwords.exists():
        raise Refused(f"{passwords} exists, and may hold passwords. Name a new file with -o.")
    passwords.touch(mode=0o600, exist_ok=False)
    with (
        passwords.open("w", buffering=1, encoding="utf-8-sig", newline="") as file,
        progress_bar("Adding users") as progress,
    ):
        writer = csv.writer(file)
        writer.writerow(("user", "password"))
        for done, (name, roles) in enumerate(new.items(), start=1):
            added = client.admin.AddUser(AddUserRequest(name=name, roles=roles, expires=expires))
            writer.writerow((name, added.password))
            progress(done / len(new))
