"""`shotbase concepts`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.acl import DryRunFlag, print_impacts
from ops.cli.connection import connect
from ops.cli.output import JsonFlag, counted, print_message, print_table, say

app = typer.Typer(help="Show, replace and teach the concept hierarchy.", no_args_is_help=True)

_Pictures = Annotated[list[Path] | None, typer.Option(exists=True, dir_okay=False)]


@app.command()
def show(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write it here, with its pictures beside.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the hierarchy as YAML."""
    from shotbase.v1.curation_pb2 import GetHierarchyRequest

    with connect() as client:
        found = client.curation.GetHierarchy(GetHierarchyRequest())
    say(f"Hierarchy version {found.version}")
    if output:
        output.write_bytes(found.file.content)
        for name, picture in found.file.examples.items():
            (output.parent / name).parent.mkdir(exist_ok=True)
            (output.parent / name).write_bytes(picture)
    if as_json:
        found.ClearField("file")
        print_message(found)
    elif not output:
        sys.stdout.buffer.write(found.file.content)


@app.command()
def apply(
    file: Path,
    dry_run: DryRunFlag = False,
    based_on: Annotated[
        int | None, typer.Option(min=0, help="The version that you edited.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Install a hierarchy, and re-file every shot from its stored embeddings."""
    from catalog.hierarchy_file import parse_hierarchy
    from catalog.yaml_file import read_content
    from shotbase.v1.curation_pb2 import ApplyHierarchyRequest, HierarchyFile

    sent = HierarchyFile(content=read_content(file), name=file.name)

    def attach(name: str) -> bytes:
        try:
            sent.examples[name] = (file.parent / name).read_bytes()
        except OSError as error:
            raise InvalidInput(f'cannot read the picture "{name}": {error.strerror}') from error
        return sent.examples[name]

    parse_hierarchy(sent.content, sent.name, attach)
    with connect() as client:
        request = ApplyHierarchyRequest(file=sent, based_on=based_on, dry_run=dry_run)
        change = client.curation.ApplyHierarchy(request)
    if as_json:
        print_message(change)
        return
    print_impacts(change.impacts)
    say(
        f"{'Nothing was changed. Applying it means' if dry_run else f'Version {change.version}'}: "
        f"{counted(len(change.added), 'concept')} added, {len(change.removed)} removed, "
        f"{counted(change.refiled_shots, 'shot')} filed elsewhere."
    )


@app.command()
def train(
    concept: str,
    example: _Pictures = None,
    counter_example: _Pictures = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Use it if it is better.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Teach a detector from pins and pictures, and report its held-out quality."""
    from shotbase.v1.curation_pb2 import TrainConceptRequest

    request = TrainConceptRequest(
        concept=concept,
        examples=map(Path.read_bytes, example or ()),
        counter_examples=map(Path.read_bytes, counter_example or ()),
        adopt=adopt,
    )
    with connect() as client:
        result = client.curation.TrainConcept(request)
    if as_json:
        print_message(result)
        return
    rows = (
        (
            name,
            f"{q.precision:.2f}" if q.HasField("precision") else "-",
            f"{q.recall:.2f}",
            f"{q.deny_recall:.2f}",
        )
        for name, q in (("descriptions alone", result.before), ("taught", result.after))
    )
    print_table(("held out", "precision", "recall", "recall of denies"), rows)
    advice = "Better: repeat with --adopt to use it." if result.improved else "No better."
    pictures = f"{result.present_pictures} pictures with it and {result.absent_pictures} without"
    say(f"Taught from {pictures}. {'Adopted.' if adopt else advice}")
