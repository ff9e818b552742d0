"""The entry point: gathers the commands, and turns errors into one line and an exit status."""

import atexit
import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from catalog.errors import ShotbaseError
from ops.cli import (
    bench,
    changes,
    chapters,
    collections,
    concepts,
    editor,
    evaluation,
    improvements,
    ingest,
    jobs,
    links,
    masks,
    metadata,
    mine,
    pins,
    playlists,
    review,
    search,
    serve,
    shots,
    speech,
    threads,
    upkeep,
    videos,
    words,
)
from ops.cli.access import acl, audit, roles, tokens, users
from ops.cli.output import say
from ops.cli.signals import on_termination, unwind

_IN_THE_ORDER_OF_THE_HELP = (
    *(serve, ingest, jobs, changes),
    *(search, videos, collections, metadata, words, speech, editor, chapters, threads),
    *(playlists, links),
    *(concepts, pins, review),
    *(roles, users, tokens, acl, masks, audit),
    *(upkeep, improvements),
    *(shots, mine, evaluation, bench),
)


class _Shotbase(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _list_whole_sentences(self)


def _list_whole_sentences(group: TyperGroup) -> None:
    """Typer would cut each command's summary off at the end of the line."""
    for command in group.commands.values():
        command.short_help = command.get_short_help_str(limit=sys.maxsize)
        if isinstance(command, TyperGroup):
            _list_whole_sentences(command)


app = typer.Typer(
    cls=_Shotbase,
    epilog="Start with `shotbase serve FOLDER`. SHOTBASE_DATA names the library's own folder.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in _IN_THE_ORDER_OF_THE_HELP:
    app.add_typer(module.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("shotbase"))
        raise typer.Exit


def _flush(*_: object, **_options: object) -> None:
    """While typer still ends quietly on a closed pipe. At exit, Python would report it."""
    sys.stdout.flush()


@app.callback(result_callback=_flush)
def _shotbase(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A video database with a concept index and access control per shot."""


def main() -> None:
    atexit.register(gc.freeze)  # else Python searches every module for garbage as it ends
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell is no crash
    on_termination(unwind)
    try:
        app()
    except ShotbaseError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        from catalog.disk import full_disk
        from catalog.settings import Settings

        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        say(f"error: {full_disk(error, Settings.from_environment()) or cause}")
        sys.exit(1)
