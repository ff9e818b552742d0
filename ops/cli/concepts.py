"""`shotbase concepts`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.access.policy_output import print_impacts
from ops.cli.connection import connect
from ops.cli.options import BasedOnOption, DryRunFlag, list_option
from ops.cli.output import JsonFlag, counted, print_message, print_table, say
from ops.cli.refiling import watched

if TYPE_CHECKING:
    from shotbase.v1.curation_pb2 import ApplyHierarchyResponse

app = typer.Typer(
    name="concepts", help="Show, change and teach the concept hierarchy.", no_args_is_help=True
)

_Examples = Annotated[list[Path] | None, list_option("--example", "FILE", "A picture of it")]
_LISTED = 20  # of the concepts that a change adds, and of those that it removes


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
def add(
    path: Annotated[str, typer.Argument(help="Such as medicine/simulation.")],
    descriptions: Annotated[
        list[str] | None,
        typer.Argument(help="Captions that would fit a frame of it. By default, its name."),
    ] = None,
    examples: _Examples = None,
    is_tag: Annotated[bool, typer.Option("--tag", help="Detect it in any shot.")] = False,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Add one concept, and re-file every shot."""
    from catalog.hierarchy import Concept
    from catalog.hierarchy_file import concept_path, format_hierarchy, parse_hierarchy
    from shotbase.v1.curation_pb2 import ApplyHierarchyRequest, GetHierarchyRequest

    pictures = tuple(map(Path.read_bytes, examples or ()))
    concept = Concept(concept_path(path), tuple(descriptions or ()), pictures, is_tag)
    with connect() as client:
        old = client.curation.GetHierarchy(GetHierarchyRequest())
        read = parse_hierarchy(old.file.content, "hierarchy", old.file.examples.__getitem__)
        content, files = format_hierarchy(read.hierarchy.with_concept(concept), old.version)
        request = ApplyHierarchyRequest(
            file={"content": content, "examples": files}, dry_run=dry_run, preview=concept.path
        )
        change = watched(client, client.curation.ApplyHierarchy.future(request), dry_run=dry_run)
    print_change(change, as_json, dry_run)
    if not as_json:
        say(f"{counted(change.preview_count, 'shot')} under {concept.path}.")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="YAML, as `concepts show` prints it.")],
    dry_run: DryRunFlag = False,
    based_on: BasedOnOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Replace the whole hierarchy, and re-file every shot."""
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
        change = watched(client, client.curation.ApplyHierarchy.future(request), dry_run=dry_run)
    print_change(change, as_json, dry_run)


@app.command()
def train(
    concept: Annotated[str, typer.Argument(help="A concept or a tag.")],
    examples: _Examples = None,
    counter_examples: Annotated[
        list[Path] | None, list_option("--counter-example", "FILE", "A picture without it")
    ] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Use it if it is better.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Teach a detector from pins and pictures, and report its held-out quality."""
    from shotbase.v1.curation_pb2 import TrainConceptRequest

    request = TrainConceptRequest(
        concept=concept,
        examples=map(Path.read_bytes, examples or ()),
        counter_examples=map(Path.read_bytes, counter_examples or ()),
        adopt=adopt,
    )
    with connect() as client:
        result = watched(client, client.curation.TrainConcept.future(request), dry_run=not adopt)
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


@app.command()
def cancel() -> None:
    """Take back the change of hierarchy or detector that is under way."""
    from shotbase.v1.curation_pb2 import CancelRefilingRequest

    with connect() as client:
        client.curation.CancelRefiling(CancelRefilingRequest())
    say("Cancelled. Nothing was changed.")


def print_change(change: "ApplyHierarchyResponse", as_json: bool, dry_run: bool) -> None:
    if as_json:
        print_message(change)
        return
    for sign, paths in (("-", change.removed), ("+", change.added)):
        if paths:
            print(sign, ", ".join(paths[:_LISTED]) + (", ..." if len(paths) > _LISTED else ""))
    print_impacts(change.impacts)
    say(
        f"{'Nothing was changed. Applying it means' if dry_run else f'Version {change.version}'}: "
        f"{counted(len(change.added), 'concept')} added, {len(change.removed)} removed, "
        f"{counted(change.refiled_shots, 'shot')} filed elsewhere."
    )
