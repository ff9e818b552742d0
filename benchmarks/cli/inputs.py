"""What several benchmarks are given: labelled data and the model."""

from pathlib import Path
from typing import Annotated

import typer

from catalog.settings import Settings
from indexer.concepts.encoder import Encoder

_DATA = typer.Argument(help="A folder of labelled files with a manifest.jsonl.")
DataArgument = Annotated[Path, _DATA]
OptionalDataArgument = Annotated[Path | None, _DATA]
TuningFlag = Annotated[bool, typer.Option("--tuning", help="Use the half that is for tuning.")]


def encoder() -> Encoder:
    return Encoder(Settings.from_environment().models)
