"""`shotbase masks`"""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.connection import AsOption, connect, own_library
from ops.cli.options import EndOption, StartOption, VideoArgument
from ops.cli.output import JsonFlag, clock, counted, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.masks_pb2 import MaskCorrection, TimedBox

app = typer.Typer(name="masks", help="See and correct what masks cover.", no_args_is_help=True)

_Number = Annotated[int, typer.Argument(min=1, max=2**63 - 1, help="As in `masks list`.")]


@app.command()
def mine() -> None:
    """Examine the videos that a mask reaches and that still wait for it."""
    from catalog.settings import Settings
    from ops.cli.batches import run_batch
    from service.store.jobs import JobState
    from service.use_cases.mining.masks import due_mask_jobs

    with own_library(Settings.from_environment()) as library:
        jobs = run_batch(library, due_mask_jobs(library.engine, library.live))
    if failed := sum(job.state is not JobState.DONE for job in jobs):
        say(
            f"{counted(failed, 'job')} failed. The masks hold, and time that is not examined stays "
            "withheld. `shotbase masks mine` tries again."
        )
        raise typer.Exit(1)


@app.command("list")
def list_boxes(
    video: VideoArgument,
    start: StartOption = None,
    end: EndOption = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """List a video's tracks of faces and text, and its corrections."""
    from shotbase.v1.masks_pb2 import ListBoxesRequest

    with connect(as_user) as client:
        found = client.masks.ListBoxes(ListBoxesRequest(video=video, start=start, end=end))
    if as_json:
        print_message(found)
        return
    say(f"Examined for: {', '.join(found.examined) or 'nothing yet'}")
    tracks = (
        (
            f"track {t.track_id}",
            t.kind,
            *_cells(t.extent),
            "cleared" if t.cleared_by else "detected",
        )
        for t in found.tracks
    )
    corrections = (
        (f"correction {c.correction_id}", c.kind, *_cells(c.box), f"{_done(c)} by {c.author}")
        for c in found.corrections
    )
    print_table(("", "kind", "start", "end", "box", "state"), [*tracks, *corrections])


@app.command()
def draw(
    video: VideoArgument,
    box: Annotated[str, typer.Argument(help="Left, top, right and bottom, such as 0,0,0.3,0.1.")],
    kind: Annotated[str, typer.Option(help="The masks that take it: faces or text.")] = "faces",
    start: StartOption = None,
    end: EndOption = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Cover a face or text that was missed. Without times, in the whole video."""
    from catalog.masks import Box
    from shotbase.v1.masks_pb2 import DrawBoxRequest, TimedBox

    timed = TimedBox(start=start, end=end, **Box.of(box.split(","))._asdict())
    with connect(as_user) as client:
        _report(client.masks.DrawBox(DrawBoxRequest(video=video, kind=kind, box=timed)), as_json)


@app.command()
def clear(
    video: VideoArgument, track: _Number, as_user: AsOption = "", as_json: JsonFlag = False
) -> None:
    """Uncover a track that is no face or text."""
    from shotbase.v1.masks_pb2 import ClearTrackRequest

    with connect(as_user) as client:
        _report(client.masks.ClearTrack(ClearTrackRequest(video=video, track_id=track)), as_json)


@app.command()
def undo(video: VideoArgument, correction: _Number, as_user: AsOption = "") -> None:
    """Remove a correction."""
    from shotbase.v1.masks_pb2 import RemoveCorrectionRequest

    with connect(as_user) as client:
        client.masks.RemoveCorrection(
            RemoveCorrectionRequest(video=video, correction_id=correction)
        )
    say(f"Removed correction {correction}")


def _report(added: "MaskCorrection", as_json: bool) -> None:
    if as_json:
        print_message(added)
    else:
        say(f"Added correction {added.correction_id}")


def _done(correction: "MaskCorrection") -> str:
    return "cleared" if correction.clears else "drawn"


def _cells(box: "TimedBox") -> tuple[str, str, str]:
    edges = box.left, box.top, box.right, box.bottom
    return clock(box.start), clock(box.end), ",".join(f"{edge:.3f}" for edge in edges)
