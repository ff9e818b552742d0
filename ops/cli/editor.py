"""`shotbase words`"""

from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import InvalidInput, NotFound
from ops.cli.connection import AsOption, connect
from ops.cli.options import AtArgument, VideoArgument, not_empty, time_option
from ops.cli.output import CLOCK_ROUNDING, JsonFlag, clock, counted, print_message, print_table, say
from ops.cli.words import TrackOption, choose_track

if TYPE_CHECKING:
    from shotbase import Client
    from shotbase.v1.words_pb2 import WordLine

app = typer.Typer()
words = typer.Typer(help="Correct a video's subtitles, recognised speech and slide text.")
app.add_typer(words, name="words", no_args_is_help=True)

TrackArgument = Annotated[str, typer.Argument(help="As `transcript` heads it, such as speech.")]
HoldingOption = Annotated[
    str, typer.Option(metavar="TEXT", help="Of several lines at that time, the one with this text.")
]


@words.command()
def edit(
    video: VideoArgument,
    at: AtArgument,
    text: Annotated[str | None, typer.Option(help="Its new words.")] = None,
    start: Annotated[float | None, time_option("--start", "Its new start.")] = None,
    end: Annotated[float | None, time_option("--end", "Its new end.")] = None,
    track: TrackOption = "",
    holding: HoldingOption = "",
    as_user: AsOption = "",
) -> None:
    """Change the words or the times of the line that is shown at some time."""
    from shotbase.v1.words_pb2 import WordLine

    if (text, start, end) == (None, None, None):
        raise typer.BadParameter("give --text, --start or --end")
    with connect(as_user) as client:
        key, line = _line_at(client, video, at, track, holding)
        after = WordLine(
            start=line.start if start is None else start,
            end=line.end if end is None else end,
            text=line.text if text is None else text,
        )
        _edit(client, video, key, line, after)
    say(f"Changed the line at {clock(line.start)} of {key}")


@words.command()
def add(
    video: VideoArgument,
    track: TrackArgument,
    text: Annotated[str, typer.Argument(help="Its words.")],
    start: Annotated[float, time_option("--start", "When it appears.")],
    end: Annotated[float, time_option("--end", "When it goes.")],
    as_user: AsOption = "",
) -> None:
    """Add a line to a track."""
    from shotbase.v1.words_pb2 import WordLine

    with connect(as_user) as client:
        _edit(client, video, track, None, WordLine(start=start, end=end, text=text))
    say(f"Added a line at {clock(start)} to {track}")


@words.command()
def remove(
    video: VideoArgument,
    at: AtArgument,
    track: TrackOption = "",
    holding: HoldingOption = "",
    as_user: AsOption = "",
) -> None:
    """Remove the line that is shown at some time."""
    with connect(as_user) as client:
        key, line = _line_at(client, video, at, track, holding)
        _edit(client, video, key, line, None)
    say(f"Removed the line at {clock(line.start)} of {key}")


@words.command()
def replace(
    term: Annotated[str, typer.Argument(help="Whole words, in any letter case.")],
    replacement: Annotated[str, typer.Argument(help="What to put in their place.")],
    video: Annotated[
        str, typer.Option(callback=not_empty, help="Only in this video, and not in all.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the lines.")] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Replace a term in every track."""
    from shotbase.v1.editor_pb2 import ReplaceTermRequest

    request = ReplaceTermRequest(video=video, term=term, replacement=replacement, dry_run=dry_run)
    with connect(as_user) as client:
        done = client.editor.ReplaceTerm(request)
    if as_json:
        print_message(done)
        return
    rows = dict.fromkeys(
        (one.video, one.track, clock(one.edit.after.start), one.edit.after.text.replace("\n", " "))
        for one in done.examples
    )
    if rows:
        print_table(("video", "track", "start", "text"), rows)
    verb = "Would replace" if dry_run else "Replaced"
    say(f"{verb} it in {counted(done.places, 'place')} of {counted(done.videos, 'video')}")


@words.command()
def remove_track(video: VideoArgument, track: TrackArgument, as_user: AsOption = "") -> None:
    """Remove a whole track. Mining does not bring it back."""
    from shotbase.v1.editor_pb2 import RemoveTrackRequest

    with connect(as_user) as client:
        client.editor.RemoveTrack(RemoveTrackRequest(video=video, track=track))
    say(f"Removed {track}")


@words.command()
def restore_track(video: VideoArgument, track: TrackArgument, as_user: AsOption = "") -> None:
    """Give up the edits or the removal of a mined track, and have it read again."""
    from shotbase.v1.editor_pb2 import RestoreTrackRequest

    with connect(as_user) as client:
        client.editor.RestoreTrack(RestoreTrackRequest(video=video, track=track))
    say(f"Queued a job that reads {track} again")


def _edit(
    client: "Client", video: str, track: str, before: "WordLine | None", after: "WordLine | None"
) -> None:
    from shotbase.v1.editor_pb2 import EditLinesRequest, LineEdit

    edits = [LineEdit(before=before, after=after)]
    client.editor.EditLines(EditLinesRequest(video=video, track=track, edits=edits))


def _line_at(
    client: "Client", video: str, at: float, key: str, holding: str
) -> tuple[str, "WordLine"]:
    """A line that starts at that time, as it is printed, goes before one that only lasts."""
    from shotbase.v1.words_pb2 import GetTranscriptRequest

    tracks = client.words.GetTranscript(GetTranscriptRequest(video=video)).tracks
    lines = [
        (track.key, line)
        for track in ([choose_track(tracks, key)] if key else tracks)
        for line in track.lines
        if holding.casefold() in line.text.casefold()
    ]
    starting = [one for one in lines if abs(one[1].start - at) <= CLOCK_ROUNDING]
    found = starting or [one for one in lines if one[1].start <= at < one[1].end]
    if not found:
        raise NotFound(f"no such line is shown at {clock(at)}")
    if len(found) > 1:
        listed = "; ".join(f'{track}: "{line.text[:40]}"' for track, line in found[:5])
        raise InvalidInput(f"several lines are shown then ({listed}). Give --track or --holding.")
    return found[0]
