"""The entry point: gathers the commands, and turns errors into one line and an exit status."""

import io
import sys

import typer

from catalog.errors import ShotbaseError
from ops.cli import (
    acl,
    audit,
    bench,
    concepts,
    evaluation,
    ingest,
    jobs,
    metadata,
    mine,
    pins,
    search,
    serve,
    shots,
    threads,
    upkeep,
    users,
    videos,
    words,
)
from ops.cli.output import say

app = typer.Typer(
    help="A video database with a concept index and access control per shot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve.serve,
    ingest.ingest,
    search.search,
    search.browse,
    videos.videos,
    videos.outline,
    videos.export,
    videos.delete,
    videos.release,
    shots.shots,
    mine.mine,
    audit.audit,
):
    app.command()(command)
app.add_typer(concepts.app, name="concepts")
app.add_typer(pins.app, name="pin")
app.add_typer(acl.app, name="acl")
app.add_typer(users.role_app, name="role")
app.add_typer(users.user_app, name="user")
app.add_typer(users.token_app, name="token")

for module in (jobs, upkeep, metadata, evaluation, words, threads):
    app.add_typer(module.app)
app.add_typer(bench.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell is no crash
    try:
        app()
    except ShotbaseError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
