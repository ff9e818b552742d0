"""`shotbase review`"""

from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.connection import connect
from ops.cli.options import EndOption, StartOption, VideoArgument, list_option
from ops.cli.output import JsonFlag, counted, print_json, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.review_pb2 import ReviewItem

app = typer.Typer(name="review", help="Settle what denies close by doubt.", no_args_is_help=True)


@app.command("list")
def list_items(
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 100,
    as_json: JsonFlag = False,
) -> None:
    """List the runs of doubtful shots, the most uncertain first."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.review_pb2 import ListReviewItemsRequest

    with connect() as client:
        request = ListReviewItemsRequest(page_size=min(limit, 100))
        listing = pages(client.review.ListReviewItems, request)
        first = next(listing)
        items = list(islice((i for page in chain([first], listing) for i in page.items), limit))
    if as_json:
        print_json({"total": first.total, "items": list(map(as_document, items))})
    elif not items:
        say("Nothing waits for review.")
    else:
        header = "video", "start", "end", "shots", "uncertainty", "may show"
        print_table(header, map(_cells, items))
        say(f"{len(items):,} of {counted(first.total, 'item')}. The web page shows their frames.")
        say("To open one: shotbase review judge VIDEO --start START --end END --absent")


@app.command()
def judge(
    video: VideoArgument,
    start: StartOption = None,
    end: EndOption = None,
    labels: Annotated[
        list[str] | None, list_option("--label", "LABEL", "Judge only this concept, tag or event")
    ] = None,
    absent: Annotated[bool, typer.Option("--absent", help="It is not there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say that what a range may show is there, or absent.

    Without times, it judges every item of the video.
    """
    from shotbase.v1.review_pb2 import JudgeReviewItemRequest

    request = JudgeReviewItemRequest(
        video=video, start=start, end=end, labels=labels, absent=absent
    )
    with connect() as client:
        judged = client.review.JudgeReviewItem(request)
    if as_json:
        print_message(judged)
    else:
        say(f"Pinned. To undo it: shotbase pin remove {' '.join(map(str, judged.pin_ids))}")


def _cells(item: "ReviewItem") -> tuple[object, ...]:
    """The bounds are exact, since a rounded one would leave a frame in doubt."""
    labels = ", ".join(f"{q.label} at {q.frames[0].time:.2f} s" for q in item.questions)
    bounds = round(item.start, 6), round(item.end, 6)
    return item.video, *bounds, item.shots, f"{item.uncertainty:.2f}", labels
