"""`shotbase bench access` and `shotbase bench concepts`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, print_report, progress_bar

if TYPE_CHECKING:
    from ops.bench.concepts import Filer

app = typer.Typer()

_DATA_HELP = "A folder of labelled video with a manifest.jsonl."


@app.command()
def access(
    data: Annotated[Path | None, typer.Argument(help=_DATA_HELP)] = None, as_json: JsonFlag = False
) -> None:
    """Time compiling views and, given DATA, measure what a deny on surgery withholds."""
    from ops.bench.detection import detection_rows
    from ops.bench.views import view_rows

    report = {"views": view_rows()}
    if data:
        with progress_bar("splicing and mining") as progress:
            report["withheld"] = detection_rows(data, _filer(), progress=progress)
    print_report(report, as_json)


@app.command()
def concepts(
    data: Annotated[Path, typer.Argument(help=_DATA_HELP)], as_json: JsonFlag = False
) -> None:
    """Measure searches by concept, and filing, against published categories."""
    from ops.bench.concepts import concept_rows

    print_report({"rows": concept_rows(data, _filer())}, as_json)


def _filer() -> "Filer":
    from catalog.settings import Settings
    from indexer.concepts.encoder import Encoder
    from ops.bench.concepts import Filer

    return Filer(Encoder(Settings.from_environment().models))
