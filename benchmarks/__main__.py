"""`python -m benchmarks NAME`"""

import sys

import typer

from benchmarks.cli import mining, playback, quality, server, speech
from catalog.errors import ShotbaseError

app = typer.Typer(
    help="Measure Shotbase. docs/benchmarks has the methods and the results.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (mining, playback, quality, server, speech):
    app.add_typer(module.app)

if __name__ == "__main__":
    try:
        app()
    except ShotbaseError as error:
        sys.exit(f"error: {error}")
