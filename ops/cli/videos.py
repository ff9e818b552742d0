"""`shotbase videos`, `outline`, `export`, `delete` and `release`"""

from pathlib import Path
from typing import Annotated

import typer

from acl.times import parse_seconds
from catalog.errors import InvalidInput
from ops.cli.connection import AsOption, connect
from ops.cli.mine import print_outline
from ops.cli.output import JsonFlag, clock, print_message, print_table, say

VideoArgument = Annotated[str, typer.Argument(help="A video's file name or id.")]
TimeOption = Annotated[
    float | None, typer.Option(parser=parse_seconds, metavar="TIME", help="90, 1:30 or 0:01:30.5.")
]


def videos(as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """List the library."""
    from shotbase.v1.library_pb2 import ListVideosResponse

    with connect(as_user) as client:
        found = client.videos()
    if as_json:
        print_message(ListVideosResponse(videos=found))
    else:
        rows = ((v.video_id, v.name, v.state, v.shots, clock(v.duration), v.damage) for v in found)
        print_table(("id", "name", "state", "shots", "duration", "damage"), rows)


def outline(video: VideoArgument, as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """Show the structure and events of a video in the library."""
    with connect(as_user) as client:
        found = client.video(video).outline
    if as_json:
        print_message(found)
    else:
        print_outline(found)


def export(
    video: VideoArgument,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", dir_okay=False, help="mp4, mkv, mov, webm, json, csv, vtt or otio."
        ),
    ],
    start: TimeOption = None,
    end: TimeOption = None,
    skim: Annotated[int, typer.Option(min=0, max=4, help="Only this skim level's shots.")] = 0,
    as_user: AsOption = "",
) -> None:
    """Write what the user may export of a video. The output's extension picks the format."""
    if not output.suffix:
        raise InvalidInput(f"{output} needs an extension, such as .mp4, to name its format")
    if not output.parent.is_dir():
        raise InvalidInput(f"{output.parent}: no such folder")
    if output.exists():
        _check_is_no_source(output)
    with connect(as_user) as client:
        client.export(video, output, start=start, end=end, skim_level=skim)
    say(f"Wrote {output}")


def delete(video: VideoArgument) -> None:
    """Remove a video, its pins and all that was mined from it. Its file stays."""
    from shotbase.v1.curation_pb2 import DeleteVideoRequest

    with connect() as client:
        client.curation.DeleteVideo(DeleteVideoRequest(video=video))
    say(f"Deleted {video}")


def release(video: VideoArgument) -> None:
    """End the review of a held video, so that the rules apply to it as to any other."""
    from shotbase.v1.curation_pb2 import ReleaseVideoRequest

    with connect() as client:
        client.curation.ReleaseVideo(ReleaseVideoRequest(video=video))
    say(f"Released {video}")


def _check_is_no_source(output: Path) -> None:
    from catalog import ids
    from service.files import content_hash

    if not output.is_file():
        raise InvalidInput(f"{output}: not a regular file")
    content = ids.format_id(ids.video_id(content_hash(output)))
    with connect() as client:
        if any(video.video_id == content for video in client.videos()):
            raise InvalidInput(f"{output} is a video of the library, and those are never changed")
