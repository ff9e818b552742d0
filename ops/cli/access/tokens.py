"""`shotbase token`"""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.access.users import report
from ops.cli.connection import connect
from ops.cli.options import date_option
from ops.cli.output import JsonFlag, counted, print_json, print_table

app = typer.Typer(name="token", help="Make and revoke tokens for programs.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The user for whom it stands.")],
    until: Annotated[
        datetime | None, date_option("--until", "When it expires: 2030-06-30.")
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="How long it lasts.")] = None,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Print a new token. Unless told otherwise, it lasts until it is revoked."""
    from shotbase.v1.admin_pb2 import CreateTokenRequest

    if days and until:
        raise InvalidInput("give either --days or --until")
    expires = datetime.now(UTC) + timedelta(days) if days else until
    with connect() as client:
        made = client.admin.CreateToken(CreateTokenRequest(user=name, label=label, expires=expires))
    message = f"Made token {made.token_id} for {name}."
    report(message, as_json, {"user": name, "token_id": made.token_id}, token=made.token)


@app.command("list")
def list_tokens(
    name: Annotated[str, typer.Argument(help="A user.", show_default=False)] = "",
    as_json: JsonFlag = False,
) -> None:
    """List a user's tokens and sign-ins, or everyone's."""
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListTokensRequest

    with connect() as client:
        found = as_document(client.admin.ListTokens(ListTokensRequest(user=name)))
    if as_json:
        print_json(found)
    else:
        header = ("token_id", "user", "label", "created", "expires")
        rows = (
            [*(t.get(key, "never") for key in header), "suspended" if t["suspended"] else "active"]
            for t in found["tokens"]
        )
        print_table((*header, "state"), rows)


@app.command()
def revoke(
    token_id: Annotated[str, typer.Argument(help="As `token list` gives it.")],
    as_json: JsonFlag = False,
) -> None:
    """Revoke a token."""
    from shotbase.v1.admin_pb2 import RevokeTokenRequest

    with connect() as client:
        client.admin.RevokeToken(RevokeTokenRequest(token_id=token_id))
    report(f"Revoked {token_id}.", as_json, {"token_id": token_id})


@app.command()
def resume(
    token_id: Annotated[str, typer.Argument(help="As `token list` gives it.")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Every suspended token.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Let a token work again that a restore has suspended."""
    from shotbase.v1.admin_pb2 import ResumeTokensRequest

    if everything == bool(token_id):
        raise InvalidInput("give either TOKEN_ID or --all")
    request = ResumeTokensRequest(token_id=token_id or None, all=everything or None)
    with connect() as client:
        count = client.admin.ResumeTokens(request).count
    report(f"Resumed {counted(count, 'token')}.", as_json, {"resumed": count})
