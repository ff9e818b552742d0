"""`shotbase search` and `shotbase browse`"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.connection import AsOption, connect
from ops.cli.output import JsonFlag, clock, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.types_pb2 import Shot

_File = typer.Option(exists=True, dir_okay=False, help="A picture to search by.")


def search(
    text: Annotated[str | None, typer.Argument(help="A description of the picture.")] = None,
    image: Annotated[Path | None, _File] = None,
    shot: Annotated[str | None, typer.Option(metavar="ID", help="A shot to search by.")] = None,
    concept: Annotated[str, typer.Option(help="Only this concept or tag.")] = "",
    event: Annotated[
        str, typer.Option(help="presentation, dialog, clinical_operation, other.")
    ] = "",
    video: Annotated[str, typer.Option(help="Only this video.")] = "",
    space: Annotated[str, typer.Option(help="semantic, concept or visual.")] = "semantic",
    k: Annotated[int, typer.Option("-k", min=1, max=1_000_000, help="How many hits.")] = 10,
    exact: Annotated[bool, typer.Option("--exact", help="Scan every permitted shot.")] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Search by example, description, concept or event."""
    from shotbase.client import pages
    from shotbase.v1.search_pb2 import SearchRequest, SearchResponse

    if sum(example is not None for example in (text, image, shot)) > 1:
        raise InvalidInput("give only one of TEXT, --image and --shot")
    request = SearchRequest(text=text, image=image.read_bytes() if image else None, shot_id=shot)
    request.MergeFrom(SearchRequest(concept=concept, event=event, video=video, space=space))
    request.k, request.exact = min(k, 1000), exact
    found = SearchResponse()
    with connect(as_user) as client:
        for page in pages(client.library.Search, request):
            found.MergeFrom(page)
            if len(found.hits) >= k:
                break
    del found.hits[k:]
    found.ClearField("next_page_token")
    if as_json:
        print_message(found)
    elif found.hits:
        print_shots(found.hits)
    else:
        say("Nothing matches.")


def browse(
    concept: Annotated[str, typer.Argument(help="A concept; the root if left out.")] = "",
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Show a node of the hierarchy: what stands below it, with counts and representative shots."""
    with connect(as_user) as client:
        branch = client.browse(concept)
    if as_json:
        print_message(branch)
        return
    kinds = {"concept": branch.children, "event": branch.scene_nodes, "tag": branch.tags}
    rows = (
        (
            kind,
            node.event or node.concept,
            node.shots,
            " ".join(s.shot_id for s in node.representatives),
        )
        for kind, nodes in kinds.items()
        for node in nodes
    )
    print_table(("kind", "name", "shots", "representative shots"), rows)


def print_shots(shots: Iterable["Shot"]) -> None:
    rows = (
        (s.shot_id, s.video, clock(s.start), clock(s.end), f"{s.score:.3f}", s.concept, s.event)
        for s in shots
    )
    print_table(("shot", "video", "start", "end", "score", "concept", "event"), rows)
