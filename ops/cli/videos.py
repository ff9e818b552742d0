"""`shotbase videos`, `outline`, `export`, `delete`, `hold` and `release`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.connection import AsOption, connect
from ops.cli.mine import print_outline
from ops.cli.options import EndOption, StartOption, VideoArgument
from ops.cli.output import (
    JsonFlag,
    clock,
    print_filled_columns,
    print_json,
    print_message,
    print_table,
    say,
)
from ops.cli.saving import save

if TYPE_CHECKING:
    from shotbase.v1.types_pb2 import Video

app = typer.Typer()

_VIDEO_HEADER = (
    *("id", "name", "state", "shots", "duration"),
    *("title", "collection", "channel", "aired (UTC)", "damage"),
)


@app.command()
def videos(
    collection: Annotated[
        str, typer.Option(metavar="PATH", help="Only those at or below it.")
    ] = "",
    containing: Annotated[str, typer.Option(help="Text in the name or the title.")] = "",
    channel: Annotated[str, typer.Option(help="Only those of this channel.")] = "",
    state: Annotated[str, typer.Option(help="ready, partial or held.")] = "",
    readiness: Annotated[
        str, typer.Option(help="Of the words: complete, mining, failed or pictures_only.")
    ] = "",
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """List the library."""
    from shotbase.v1.library_pb2 import ListVideosResponse

    with connect(as_user) as client:
        found = client.videos(
            collection, containing=containing, channel=channel, state=state, readiness=readiness
        )
    if as_json:
        print_message(ListVideosResponse(videos=found))
    else:
        print_filled_columns(_VIDEO_HEADER, map(_video_cells, found))


def _video_cells(video: "Video") -> tuple[object, ...]:
    aired = f"{video.air_time.ToDatetime():%Y-%m-%d %H:%M}" if video.HasField("air_time") else ""
    facts = video.video_id, video.name, video.state, video.shots, clock(video.duration)
    return *facts, video.title, video.collection, video.channel, aired, video.damage


@app.command()
def outline(video: VideoArgument, as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """Show the structure, events and chapters of a video in the library."""
    from shotbase.documents import as_document
    from shotbase.v1.words_pb2 import GetChaptersRequest, GetChaptersResponse

    with connect(as_user) as client:
        found, named = client.video(video).outline, GetChaptersResponse()
        if any(shot.level != "find" for shot in found.shots):
            named = client.words.GetChapters(GetChaptersRequest(video=video))
    if as_json:
        print_json(as_document(found) | as_document(named))
        return
    print_outline(found)
    if rows := [(clock(one.start), clock(one.end), one.title) for one in named.chapters]:
        print_table(("start", "end", "chapter"), rows)


@app.command()
def export(
    video: VideoArgument,
    output: Annotated[
        list[Path],
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            metavar="FILE",
            help="Footage as .mp4, .mkv, .mov or .webm; the outline as .json, .csv, .vtt or .otio; "
            "the words as .srt or .txt.",
        ),
    ],
    start: StartOption = None,
    end: EndOption = None,
    skim: Annotated[int, typer.Option(min=0, max=4, help="Only this skim level's shots.")] = 0,
    as_user: AsOption = "",
) -> None:
    """Write what the user may export of a video. For shots of many videos, use `search -o`."""
    from shotbase.v1.library_pb2 import Clip, ExportRequest

    clip = Clip(video=video, start=start, end=end, skim_level=skim)
    save(ExportRequest(clip=clip), output, as_user)


@app.command()
def delete(video: VideoArgument) -> None:
    """Remove a video, its pins and all that was mined from it. Its file stays."""
    from shotbase.v1.curation_pb2 import DeleteVideoRequest

    with connect() as client:
        client.curation.DeleteVideo(DeleteVideoRequest(video=video))
    say(f"Deleted {video}")


@app.command()
def hold(video: VideoArgument, as_user: AsOption = "") -> None:
    """Hide a video from all but admins, until it is released."""
    from shotbase.v1.curation_pb2 import HoldVideoRequest

    with connect(as_user) as client:
        client.curation.HoldVideo(HoldVideoRequest(video=video))
    say(f"Held {video}")


@app.command()
def release(video: VideoArgument, as_user: AsOption = "") -> None:
    """End the review of a held video, so that the rules apply to it as to any other."""
    from shotbase.v1.curation_pb2 import ReleaseVideoRequest

    with connect(as_user) as client:
        client.curation.ReleaseVideo(ReleaseVideoRequest(video=video))
    say(f"Released {video}")
