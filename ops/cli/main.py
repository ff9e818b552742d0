"""The entry point: gathers the commands, and turns errors into one line and an exit status."""

import sys

import typer

from catalog.errors import ShotbaseError
from ops.cli.output import say

app = typer.Typer(
    help="A video database with a concept index and access control per shot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
bench = typer.Typer(help="Measure Shotbase beside its peers.", no_args_is_help=True)
app.add_typer(bench, name="bench")


def main() -> None:
    try:
        app()
    except ShotbaseError as error:
        say(f"error: {error}")
        sys.exit(1)
