"""`shotbase pin`"""

from typing import Annotated

import typer

from catalog.errors import InvalidInput
from ops.cli.connection import connect
from ops.cli.output import JsonFlag, clock, print_message, print_table, say
from ops.cli.search import print_shots
from ops.cli.videos import TimeOption

app = typer.Typer(help="Overrule the detectors on a range of a video.", no_args_is_help=True)

_Video = Annotated[str, typer.Argument(help="A video's file name or id.", show_default=False)]


@app.command()
def add(
    video: _Video = "",
    shot: Annotated[str, typer.Option(metavar="ID", help="One shot, instead of a video.")] = "",
    concept: Annotated[str | None, typer.Option(help="A concept or a tag.")] = None,
    event: str | None = None,
    absent: Annotated[bool, typer.Option("--absent", help="It is not there.")] = False,
    start: TimeOption = None,
    end: TimeOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Say that a concept or an event is present, or absent. Without times, in the whole video."""
    from shotbase.v1.curation_pb2 import AddPinRequest, Pin

    if (concept is None) == (event is None) or not (video or shot):
        raise InvalidInput("give VIDEO or --shot, and one of --concept and --event")
    pin = Pin(video=video, start=start, end=end, concept=concept, event=event, absent=absent)
    with connect() as client:
        added = client.curation.AddPin(AddPinRequest(pin=pin, shot_id=shot))
    if as_json:
        print_message(added)
    else:
        say(f"Added pin {added.pin_id}. The shots that it overlaps:")
        print_shots(added.shots)


@app.command("list")
def list_pins(video: _Video = "", as_json: JsonFlag = False) -> None:
    """List the pins of one video, or of all."""
    from shotbase.v1.curation_pb2 import ListPinsRequest

    with connect() as client:
        found = client.curation.ListPins(ListPinsRequest(video=video))
    if as_json:
        print_message(found)
        return
    rows = (
        (
            p.pin_id,
            p.video,
            clock(p.start),
            clock(p.end),
            f"{'no ' * p.absent}{p.concept or p.event}",
            p.author,
        )
        for p in found.pins
    )
    print_table(("pin", "video", "start", "end", "says", "author"), rows)


@app.command()
def remove(pin: Annotated[int, typer.Argument(min=1, max=2**63 - 1)]) -> None:
    """Remove a pin, and let the detectors decide again."""
    from shotbase.v1.curation_pb2 import RemovePinRequest

    with connect() as client:
        client.curation.RemovePin(RemovePinRequest(pin_id=pin))
    say(f"Removed pin {pin}")
