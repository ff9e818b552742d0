"""`shotbase bench`"""

import typer

from ops.cli.bench import index, mining, quality, server

app = typer.Typer(name="bench", help="Measure Shotbase beside its peers.", no_args_is_help=True)
for module in (mining, quality, index, server):
    app.add_typer(module.app)
