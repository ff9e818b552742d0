"""`shotbase collection`"""

from typing import Annotated

import typer

from ops.cli.access.policy_output import print_effect
from ops.cli.connection import AsOption, connect
from ops.cli.options import DryRunFlag, LiftDeniesFlag
from ops.cli.output import JsonFlag, print_message, print_table, say

app = typer.Typer(name="collection", help="Arrange videos in a tree.", no_args_is_help=True)

_PathArgument = Annotated[str, typer.Argument(help="Such as Medicine/Anatomy.")]


@app.command("list")
def list_collections(as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """List the collections, with the number of videos at or below each."""
    from shotbase.v1.collections_pb2 import ListCollectionsRequest

    with connect(as_user) as client:
        listed = client.collections.ListCollections(ListCollectionsRequest())
    if as_json:
        print_message(listed)
    else:
        print_table(("collection", "videos"), ((c.path, c.videos) for c in listed.collections))


@app.command()
def add(paths: Annotated[list[str], typer.Argument(help="Such as Medicine/Anatomy.")]) -> None:
    """Add empty collections, so that rules and uploads can name them."""
    from shotbase.v1.collections_pb2 import AddCollectionRequest

    with connect() as client:
        for path in paths:
            client.collections.AddCollection(AddCollectionRequest(path=path))
            say(f"Added {path}")


@app.command()
def rename(
    path: _PathArgument,
    new_path: Annotated[str, typer.Argument(help="It may lie under another collection.")],
    dry_run: DryRunFlag = False,
    lift_denies: LiftDeniesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Rename or move a collection, with its videos and rules."""
    from shotbase.v1.collections_pb2 import RenameCollectionRequest

    request = RenameCollectionRequest(
        path=path, new_path=new_path, dry_run=dry_run, lift_denies=lift_denies
    )
    with connect() as client:
        effect = client.collections.RenameCollection(request)
    if as_json:
        print_message(effect)
    else:
        print_effect(effect)
    say("Nothing was changed." if dry_run else f"Renamed {path} to {new_path}")


@app.command()
def remove(path: _PathArgument) -> None:
    """Remove an empty collection, or free the former name of a renamed one."""
    from shotbase.v1.collections_pb2 import RemoveCollectionRequest

    with connect() as client:
        client.collections.RemoveCollection(RemoveCollectionRequest(path=path))
    say(f"Removed {path}")
