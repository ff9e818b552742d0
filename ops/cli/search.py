"""`shotbase search` and `shotbase browse`"""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from acl.times import parse_moment, parse_seconds
from catalog.errors import InvalidInput
from ops.cli.connection import AsOption, connect
from ops.cli.output import JsonFlag, print_message, print_table
from ops.cli.search_output import SHOT_HEADER, print_answer, shot_cells

if TYPE_CHECKING:
    from shotbase.v1.types_pb2 import Shot

MAX_UPLOAD_BYTES = 30 << 20  # so that the request stays within the server's limit

_Pictures = Annotated[
    list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A picture to search by.")
]
_Clip = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="A video to find the source of.")
]
_Date = Annotated[datetime | None, typer.Option(parser=parse_moment, metavar="DATE")]
_Seconds = Annotated[float | None, typer.Option(parser=parse_seconds, metavar="TIME")]


def search(
    text: Annotated[
        str | None, typer.Argument(help="What is seen, said or written, a concept or a title.")
    ] = None,
    image: _Pictures = None,
    clip: _Clip = None,
    shot: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A shot to search by.")
    ] = None,
    space: Annotated[str, typer.Option(help="For examples: semantic, concept or visual.")] = "",
    field: Annotated[
        list[str] | None, typer.Option(help="Match TEXT only in: picture, concept, words, title.")
    ] = None,
    loose: Annotated[bool, typer.Option("--loose", help="Go on past the matches.")] = False,
    right: Annotated[list[str] | None, typer.Option(metavar="ID", help="A good hit.")] = None,
    wrong: Annotated[list[str] | None, typer.Option(metavar="ID", help="A bad hit.")] = None,
    concept: Annotated[str, typer.Option(help="Concepts and tags, with and, or, not.")] = "",
    event: Annotated[
        str, typer.Option(help="presentation, dialog, clinical_operation, other.")
    ] = "",
    video: Annotated[str, typer.Option(help="Only this video.")] = "",
    collection: str = "",
    channel: str = "",
    aired_from: _Date = None,
    aired_until: _Date = None,
    min_duration: _Seconds = None,
    max_duration: _Seconds = None,
    then: Annotated[str | None, typer.Option(help="A text that a later shot must match.")] = None,
    then_concept: Annotated[str, typer.Option(help="The concepts of that later shot.")] = "",
    then_event: Annotated[str, typer.Option(help="The event of that later shot.")] = "",
    within: _Seconds = None,
    group_by: Annotated[str, typer.Option(help="The best hit of each scene or video.")] = "",
    counts: Annotated[bool, typer.Option("--counts", help="By concept and event.")] = False,
    k: Annotated[int, typer.Option("-k", min=1, max=1_000_000, help="How many hits.")] = 10,
    exact: Annotated[bool, typer.Option("--exact", help="Scan every permitted shot.")] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Search by text, examples, a clip or filters. Options that name a shot or picture repeat."""
    from shotbase.v1.search_pb2 import SearchRequest, Then

    if sum((text is not None, bool(image or shot), clip is not None)) > 1:
        raise InvalidInput("give only one of TEXT, --clip and examples (--image, --shot)")
    if (within is None) == bool(then is not None or then_concept or then_event):
        raise InvalidInput("--within goes together with --then, --then-concept or --then-event")
    later = SearchRequest(text=then, concept=then_concept, event=then_event)
    request = SearchRequest(
        text=text,
        clip=read_upload(clip) if clip else None,
        images=map(read_upload, image or ()),
        shot_ids=shot,
        space=space,
        fields=field,
        loose=loose,
        right=right,
        wrong=wrong,
        concept=concept,
        event=event,
        video=video,
        collection=collection,
        channel=channel,
        aired_from=aired_from,
        aired_until=aired_until,
        min_duration=min_duration,
        max_duration=max_duration,
        then=None if within is None else Then(search=later, within=within),
        group_by=group_by,
        counts=counts,
        exact=exact,
    )
    with connect(as_user) as client:
        found = client.search_pages(request, k)
    found.ClearField("next_page_token")
    print_answer(found, as_json)


def read_upload(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_UPLOAD_BYTES + 1)
    if len(content) > MAX_UPLOAD_BYTES:
        raise InvalidInput(f"{path}: it exceeds {MAX_UPLOAD_BYTES >> 20} MiB; use a part of it")
    return content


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
    print_table(SHOT_HEADER, map(shot_cells, shots))
