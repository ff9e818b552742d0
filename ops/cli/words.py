"""`shotbase transcript` and `shotbase subtitles`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.connection import AsOption, connect
from ops.cli.options import EndOption, StartOption
from ops.cli.output import JsonFlag, clock, counted, print_message, print_table, say
from ops.cli.videos import VideoArgument

app = typer.Typer()
subtitles = typer.Typer(help="Add subtitles without putting a file beside the video.")
app.add_typer(subtitles, name="subtitles", no_args_is_help=True)


@app.command()
def transcript(
    video: VideoArgument,
    start: StartOption = None,
    end: EndOption = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Show a video's subtitles, recognised speech and slide text."""
    from shotbase.v1.words_pb2 import GetTranscriptRequest

    with connect(as_user) as client:
        found = client.words.GetTranscript(GetTranscriptRequest(video=video, start=start, end=end))
    if as_json:
        print_message(found)
        return
    for track in found.tracks:
        if track.problem:
            say(f"Not read: {track.problem}")
            continue
        rows = (
            (clock(one.start), clock(one.end), one.text.replace("\n", " ")) for one in track.lines
        )
        print_table(("start", "end", "text"), rows, title=track.key)
    if not found.tracks:
        say("No words.")


@subtitles.command()
def add(
    video: VideoArgument,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="SRT, WebVTT or ASS.")],
    as_json: JsonFlag = False,
) -> None:
    """Store a subtitle file's words. They replace those added under the same file name."""
    from catalog.storage.locations import display_name
    from indexer.words.subtitles import MAX_BYTES
    from shotbase.v1.words_pb2 import AddSubtitlesRequest

    with file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    request = AddSubtitlesRequest(video=video, name=display_name(file), content=content)
    with connect() as client:
        added = client.words.AddSubtitles(request)
    if as_json:
        print_message(added)
    else:
        say(f"Added {counted(added.lines, 'line')} as the track {added.track}")


@subtitles.command()
def remove(
    video: VideoArgument, name: Annotated[str, typer.Argument(help="The added file's name.")]
) -> None:
    """Remove subtitles that were added with this command."""
    from shotbase.v1.words_pb2 import RemoveSubtitlesRequest

    with connect() as client:
        client.words.RemoveSubtitles(RemoveSubtitlesRequest(video=video, name=name))
    say(f"Removed {name}")
