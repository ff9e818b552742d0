"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from acl.times import parse_moment, parse_seconds
from catalog.errors import InvalidInput

_MAX_UPLOAD_BYTES = 30 << 20  # so that the request stays within the server's limit

VideoArgument = Annotated[
    str, typer.Argument(help="A video's file name or id.", show_default=False)
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Only count who would gain and lose.")]
LiftDeniesFlag = Annotated[
    bool, typer.Option("--lift-denies", help="Move it although a deny would cease to reach it.")
]
EventOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="presentation, dialog or clinical_operation.")
]
StartOption = Annotated[
    float | None,
    typer.Option(parser=parse_seconds, metavar="TIME", help="In the video: 90, 1:30 or 0:01:30.5."),
]
EndOption = Annotated[
    float | None, typer.Option(parser=parse_seconds, metavar="TIME", help="By default, its end.")
]
AtArgument = Annotated[
    float, typer.Argument(parser=parse_seconds, metavar="TIME", help="Such as 90 or 1:30.5.")
]
BasedOnOption = Annotated[
    int | None, typer.Option(min=0, help="The version to replace, if not the file's own.")
]
EncodingOption = Annotated[
    str, typer.Option(help="Such as cp1252, if the file leaves it in doubt.")
]


def date_option(flag: str, meaning: str) -> Any:
    return typer.Option(flag, parser=parse_moment, metavar="DATE", help=meaning)


def time_option(flag: str, meaning: str) -> Any:
    return typer.Option(flag, parser=parse_seconds, metavar="TIME", help=meaning)


def list_option(flag: str, metavar: str, meaning: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{meaning}; repeatable.")


def read_upload(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(_MAX_UPLOAD_BYTES + 1)
    if len(content) > _MAX_UPLOAD_BYTES:
        raise InvalidInput(f"{path}: it exceeds {_MAX_UPLOAD_BYTES >> 20} MiB; use a part of it")
    return content


def not_empty(context: typer.Context, parameter: typer.CallbackParam, value: Any) -> Any:
    """For where an unset variable of the shell would mean the admin, this folder or every video."""
    source = context.get_parameter_source(str(parameter.name))
    values = value if isinstance(value, list | tuple) else [value]
    if source and source.name == "COMMANDLINE" and "" in values:
        raise typer.BadParameter("it is empty")
    return value


def in_a_folder(output: Path | None) -> Path | None:
    """Checked before the work whose result would be lost."""
    if output and not output.parent.is_dir():
        raise InvalidInput(f"{output.parent}: no such folder")
    return output
