"""`shotbase pin`"""

from typing import Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.connection import connect
from ops.cli.options import EndOption, EventOption, StartOption, VideoArgument, list_option
from ops.cli.output import JsonFlag, clock, print_json, print_table, say

app = typer.Typer(name="pin", help="Overrule the detectors where they err.", no_args_is_help=True)


@app.command()
def add(
    video: VideoArgument = "",
    shots: Annotated[list[str] | None, list_option("--shot", "ID", "In place of a video")] = None,
    concept: Annotated[str | None, typer.Option(metavar="PATH", help="Or a tag.")] = None,
    event: EventOption = None,
    absent: Annotated[bool, typer.Option("--absent", help="It is not there.")] = False,
    start: StartOption = None,
    end: EndOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Say that a concept or an event is present, or absent.

    Without times, a pin covers the whole video.
    """
    from shotbase.documents import as_document
    from shotbase.v1.curation_pb2 import AddPinRequest, Pin

    if (concept is None) == (event is None) or bool(video) == bool(shots):
        raise InvalidInput("give either VIDEO or --shot, and one of --concept and --event")
    pin = Pin(video=video, start=start, end=end, concept=concept, event=event, absent=absent)
    with connect() as client:
        added = [client.curation.AddPin(AddPinRequest(pin=pin, shot_id=s)) for s in shots or [""]]
    if as_json:
        print_json({"pins": list(map(as_document, added))})
        return
    rows = (
        (one.pin_id, s.shot_id, s.video, clock(s.start), clock(s.end), s.concept, s.event)
        for one in added
        for s in one.shots
    )
    print_table(("pin", "shot", "video", "start", "end", "now filed under", "event"), rows)


@app.command("list")
def list_pins(video: VideoArgument = "", as_json: JsonFlag = False) -> None:
    """List the pins of one video, or of all, the latest first."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.curation_pb2 import ListPinsRequest

    with connect() as client:
        listing = pages(client.curation.ListPins, ListPinsRequest(video=video, page_size=1000))
        found = [pin for page in listing for pin in page.pins]
    if as_json:
        print_json({"pins": list(map(as_document, found))})
        return
    rows = (
        (
            p.pin_id,
            p.video_name,
            clock(p.start),
            clock(p.end),
            f"{'no ' * p.absent}{p.concept or p.event}",
            p.author,
        )
        for p in found
    )
    print_table(("pin", "video", "start", "end", "says", "author"), rows)


@app.command()
def remove(
    pins: Annotated[
        list[int], typer.Argument(min=1, max=2**63 - 1, help="Their numbers in `pin list`.")
    ],
) -> None:
    """Remove pins, and let the detectors decide again."""
    from shotbase.v1.curation_pb2 import RemovePinRequest

    with connect() as client:
        for pin in pins:
            client.curation.RemovePin(RemovePinRequest(pin_id=pin))
            say(f"Removed pin {pin}")
