"""`shotbase backup`, `restore`, `move-uploads`, `doctor` and `models`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.connection import own_library
from ops.cli.output import JsonFlag, counted, counting_seconds, print_json, printable, say

app = typer.Typer()
models_app = typer.Typer(help="The models that mining and searching use.", no_args_is_help=True)
app.add_typer(models_app, name="models")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, such as library.zip.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file.")] = False,
    bucket: Annotated[
        bool, typer.Option(help="Also copy the uploads that lie in a bucket.")
    ] = True,
) -> None:
    """Write the database and the uploaded videos to one file. Servers may keep running."""
    from rich.filesize import decimal

    from catalog.settings import Settings
    from ops.backup.writing import back_up

    with counting_seconds():
        missing = back_up(Settings.from_environment(), file, replace=replace, with_bucket=bucket)
    for path in missing:
        say(f"warning: the backup lacks {path}, which is gone")
    held = "uploads" if bucket else "the uploads in the data folder"
    say(f"Wrote {file}, {decimal(file.stat().st_size)}. Of the videos, it holds only {held}.")
    if missing:
        raise typer.Exit(1)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="Made by `shotbase backup`.")],
    take_over: Annotated[
        bool, typer.Option("--take-over", help="The uploads in SHOTBASE_STORAGE become its own.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Let its tokens and share links work at once.")
    ] = False,
) -> None:
    """Fill an empty library from a backup: wholly, or not at all."""
    from catalog.settings import Settings
    from ops.backup.restoring import restore

    with counting_seconds():
        manifest = restore(Settings.from_environment(), file, take_over=take_over, resume=resume)
    say(f"Restored the library as it was at {manifest.made}. `shotbase doctor` checks it.")
    if not resume:
        say(
            "Its tokens and share links are suspended. Repeat any revocation since then, and run "
            "`shotbase token resume --all` and `shotbase link resume --all`."
        )


@app.command()
def move_uploads() -> None:
    """Move the uploads in the data folder to the bucket of SHOTBASE_STORAGE, and verify them."""
    from catalog.settings import Settings
    from service.use_cases.mining.relocating import relocate_uploads

    moved = left = 0
    with own_library(Settings.from_environment()) as library:
        for path, problem in relocate_uploads(library.engine, library.settings):
            say(f"{path} stays: {problem}" if problem else f"Moved {path.name}")
            moved, left = moved + (not problem), left + bool(problem)
    say(f"Moved and verified {counted(moved, 'upload')}.")
    if left:
        raise typer.Exit(1)


@app.command()
def doctor(
    deep: Annotated[bool, typer.Option("--deep", help="Also hash every video's file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check the set-up and the library. The exit status is 1 if there is a fault."""
    from catalog.settings import Settings
    from ops.doctor.database import check_database
    from ops.doctor.machine import check_machine
    from ops.doctor.storage import check_bucket

    settings = Settings.from_environment()
    findings = [
        *check_machine(settings),
        *check_bucket(settings),
        *check_database(settings, deep=deep),
    ]
    if as_json:
        print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for check, verdict, detail, remedy in findings:
            print(printable(f"{verdict:8}{check}: {detail}"))
            if remedy:
                print(printable(f"{'':8}{remedy}"))
    if any(finding.verdict == "fault" for finding in findings):
        raise typer.Exit(1)


@models_app.command()
def fetch(
    model: Annotated[str, typer.Option(help="siglip-int8 or siglip-fp32.")] = "siglip-int8",
) -> None:
    """Download the models and PostgreSQL now. The folder then works with no internet."""
    from catalog.settings import Settings
    from ops.model_files import fetch_face_model, fetch_models
    from ops.postgres.packages import fetch_packages
    from service.use_cases.models import parse_model

    settings = Settings.from_environment()
    fetch_models(settings, parse_model(model), say)
    fetch_face_model(settings, say)
    say("Preparing the embedded PostgreSQL, from conda-forge (42 MB)")
    fetch_packages(settings.models)
    say("To use them on another machine, copy this folder and set SHOTBASE_MODELS to the copy:")
    print(printable(str(settings.models)))
