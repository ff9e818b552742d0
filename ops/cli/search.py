"""`shotbase search` and `shotbase browse`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from acl.times import parse_moment, parse_seconds
from catalog.errors import InvalidInput
from ops.cli.connection import AsOption, connect
from ops.cli.options import read_upload
from ops.cli.output import JsonFlag, counting_seconds, print_message, print_table
from ops.cli.saving import save
from ops.cli.search_output import print_answer

app = typer.Typer()

_DEFAULT_HITS = 10

_FILE: dict[str, Any] = {"exists": True, "dir_okay": False, "metavar": "FILE"}
_DATE: dict[str, Any] = {"parser": parse_moment, "metavar": "DATE"}
_TIME: dict[str, Any] = {"parser": parse_seconds, "metavar": "TIME"}
_OUTPUT = (
    "Export every hit, or the first -k: as a reel (.mp4, .mkv, .mov, .webm), clips (.zip), "
    "a spreadsheet (.csv), a timeline for an editor (.otio) or a run (.trec). Repeatable."
)


@app.command()
def search(
    text: Annotated[
        str | None, typer.Argument(help="What is seen, said or written, a concept or a title.")
    ] = None,
    k: Annotated[
        int | None, Option("-k", min=1, max=1_000_000, help="Only so many hits; a list has 10.")
    ] = None,
    every: Annotated[bool, Option("--all", help="List every hit.")] = False,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", dir_okay=False, metavar="FILE", help=_OUTPUT)
    ] = None,
    image: Annotated[
        list[Path] | None, Option(**_FILE, help="Like this picture; repeatable.")
    ] = None,
    clip: Annotated[Path | None, Option(**_FILE, help="A video to find the source of.")] = None,
    shot: Annotated[list[str] | None, Option(metavar="ID", help="Like it; repeatable.")] = None,
    space: Annotated[str, Option(help="For examples: semantic, concept or visual.")] = "",
    field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Match TEXT only in picture, concept, words, meaning or title; repeatable.",
        ),
    ] = None,
    loose: Annotated[bool, Option("--loose", help="Go on past the matches.")] = False,
    right: Annotated[
        list[str] | None, Option(metavar="ID", help="More like this hit; repeatable.")
    ] = None,
    wrong: Annotated[
        list[str] | None, Option(metavar="ID", help="Fewer like this hit; repeatable.")
    ] = None,
    concept: Annotated[str, Option(help="Names from `browse`, with and, or, not.")] = "",
    event: Annotated[str, Option(help="presentation, dialog, clinical_operation, other.")] = "",
    video: Annotated[str, Option(help="Only this video.")] = "",
    collection: Annotated[str, Option(help="Only videos of this collection.")] = "",
    channel: Annotated[str, Option(help="Only videos of this channel.")] = "",
    aired_from: Annotated[datetime | None, Option(**_DATE, help="Aired then or later.")] = None,
    aired_until: Annotated[datetime | None, Option(**_DATE, help="Aired before then.")] = None,
    min_duration: Annotated[float | None, Option(**_TIME, help="No shorter shots.")] = None,
    max_duration: Annotated[float | None, Option(**_TIME, help="No longer shots.")] = None,
    then: Annotated[str | None, Option(help="A text that a later shot must match.")] = None,
    then_concept: Annotated[str, Option(help="The concepts of that later shot.")] = "",
    then_event: Annotated[str, Option(help="The event of that later shot.")] = "",
    within: Annotated[float | None, Option(**_TIME, help="How soon it must follow.")] = None,
    group_by: Annotated[str, Option(help="The best hit of each scene or video.")] = "",
    counts: Annotated[bool, Option("--counts", help="Count all hits by concept.")] = False,
    exact: Annotated[bool, Option("--exact", help="Scan every permitted shot.")] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Find shots by text, examples, a clip or filters, and list or export them."""
    from shotbase.v1.library_pb2 import ExportRequest
    from shotbase.v1.search_pb2 import SearchRequest, Then

    if sum((text is not None, bool(image or shot), clip is not None)) > 1:
        raise InvalidInput("give only one of TEXT, --clip and examples (--image, --shot)")
    if (within is None) == bool(then is not None or then_concept or then_event):
        raise InvalidInput("--within goes together with --then, --then-concept or --then-event")
    if every and k:
        raise InvalidInput("give only one of --all and -k")
    if output and (as_json or counts):
        raise InvalidInput("--json and --counts are for listing the hits, not for --output")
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
        k=k,
    )
    if output:
        save(ExportRequest(search=request), output, as_user)
        return
    with connect(as_user) as client, counting_seconds():  # a first search compiles the kernel
        found = client.search_pages(request, None if every else k or _DEFAULT_HITS)
    print_answer(found, as_json)


@app.command()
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
