"""`python -m benchmarks speech`, `speech-times` and `mining-cost`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.cli.inputs import DataArgument, TuningFlag
from catalog.settings import Settings
from ops.cli.output import JsonFlag, print_report

app = typer.Typer()


@app.command()
def speech(data: DataArgument, tuning: TuningFlag = False, as_json: JsonFlag = False) -> None:
    """Word errors in five languages, with and without a glossary."""
    from benchmarks.recordings import Half
    from benchmarks.speech.errors import error_rows

    half = Half.TUNING if tuning else Half.REPORTING
    with TemporaryDirectory() as scratch:
        rows = list(error_rows(data, half, Settings.from_environment(), Path(scratch)))
    print_report({"word_errors": rows}, as_json)


@app.command()
def speech_times(data: DataArgument, as_json: JsonFlag = False) -> None:
    """How far outside a recognised line its words are said."""
    from benchmarks.speech.times import time_rows

    with TemporaryDirectory() as scratch:
        rows = list(time_rows(data, Settings.from_environment(), Path(scratch)))
    print_report({"time_errors": rows}, as_json)


@app.command()
def mining_cost(
    data: DataArgument,
    release: Annotated[Path | None, typer.Option(help="A checkout of 0.1.0, to time too.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """The processor time of pictures, slides and speech, beside the usual script."""
    from benchmarks.speech.cost import cost_rows

    with TemporaryDirectory() as scratch:
        rows = cost_rows(data, Settings.from_environment().models, Path(scratch), release)
    print_report({"cost": rows}, as_json)
