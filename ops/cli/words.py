"""`shotbase transcript` and `shotbase subtitles`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import NotFound, unknown_name
from ops.cli.connection import AsOption, connect
from ops.cli.options import EndOption, StartOption, VideoArgument
from ops.cli.output import JsonFlag, clock, counted, print_message, print_table, say
from ops.cli.saving import save

if TYPE_CHECKING:
    from shotbase.v1.words_pb2 import WordTrack

app = typer.Typer()
subtitles = typer.Typer(help="Add subtitles without putting a file beside the video.")
app.add_typer(subtitles, name="subtitles", no_args_is_help=True)

TrackOption = Annotated[
    str, typer.Option(metavar="KEY", help="One track, as `transcript` heads it, such as speech.")
]


def choose_track(tracks: Sequence["WordTrack"], key: str) -> "WordTrack":
    if chosen := next((track for track in tracks if track.key == key), None):
        return chosen
    raise NotFound(unknown_name("track", key, (track.key for track in tracks)))


@app.command()
def transcript(
    video: VideoArgument,
    start: StartOption = None,
    end: EndOption = None,
    track: TrackOption = "",
    language: Annotated[
        str, typer.Option(metavar="TAG", help="With -o: the track in this language, such as de.")
    ] = "",
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", dir_okay=False, metavar="FILE", help="Save as .srt, .vtt or .txt."
        ),
    ] = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Show a video's subtitles, recognised speech and slide text, or save one track."""
    from shotbase.v1.library_pb2 import Clip, ExportRequest, Transcript
    from shotbase.v1.words_pb2 import GetTranscriptRequest, GetTranscriptResponse

    if output:
        clip = Clip(video=video, start=start, end=end)
        wanted = Transcript(clip=clip, track=track, language=language)
        save(ExportRequest(transcript=wanted), output, as_user)
        return
    if language:
        raise typer.BadParameter("--language goes with -o; --track picks what is shown")
    with connect(as_user) as client:
        found = client.words.GetTranscript(GetTranscriptRequest(video=video, start=start, end=end))
    if track:
        only = choose_track(found.tracks, track)
        found = GetTranscriptResponse(tracks=[only], restorable=found.restorable)
    if as_json:
        print_message(found)
        return
    for shown in found.tracks:
        if shown.problem:
            say(f"Not read: {shown.problem}")
            continue
        rows = (
            (clock(one.start), clock(one.end), one.text.replace("\n", " ")) for one in shown.lines
        )
        print_table(("start", "end", "text"), rows, title=shown.key)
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
