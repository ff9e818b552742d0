"""`shotbase metadata`"""

from collections.abc import Iterable
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from acl.times import format_moment, parse_moment
from catalog.errors import InvalidInput
from ops.cli.access.policy_output import print_effect
from ops.cli.connection import connect
from ops.cli.options import DryRunFlag, EncodingOption, LiftDeniesFlag, VideoArgument, read_upload
from ops.cli.output import JsonFlag, counted, print_message, print_table, printable, say

if TYPE_CHECKING:
    from shotbase.v1.collections_pb2 import MoveEffect
    from shotbase.v1.types_pb2 import Video

app = typer.Typer()
metadata = typer.Typer(help="Titles, collections, channels and air times.", no_args_is_help=True)
app.add_typer(metadata, name="metadata")


@metadata.command("set")
def set_metadata(
    video: VideoArgument,
    title: Annotated[
        str | None, typer.Option(help="Shown and searched in place of its name.")
    ] = None,
    collection: Annotated[
        str | None, typer.Option(help="Move it there, such as to Medicine/Anatomy.")
    ] = None,
    channel: Annotated[str | None, typer.Option(help="Where it was aired.")] = None,
    air_time: Annotated[
        str | None, typer.Option(metavar="DATE", help="2030-06-30 or 2030-06-30T17:00+02:00.")
    ] = None,
    dry_run: DryRunFlag = False,
    lift_denies: LiftDeniesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Change some fields of one video. An empty value clears its field."""
    from shotbase.v1.metadata_pb2 import SetMetadataRequest

    if {title, collection, channel, air_time} == {None}:
        raise InvalidInput("give any of --title, --collection, --channel and --air-time")
    request = SetMetadataRequest(
        video=video,
        title=title,
        collection=collection,
        channel=channel,
        dry_run=dry_run,
        lift_denies=lift_denies,
    )
    if air_time:
        request.air_time.FromDatetime(parse_moment(air_time))
    elif air_time is not None:
        request.clear_air_time = True
    with connect() as client:
        changed = client.metadata.SetMetadata(request)
    if as_json:
        print_message(changed)
    else:
        _print_outcome([changed.video], changed.effect, dry_run)


@metadata.command("import")
def import_metadata(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV file.")],
    date_order: Annotated[str, typer.Option(help="dmy or mdy, for dates like 01/02/2030.")] = "",
    time_zone: Annotated[str, typer.Option(help="For times that state none.")] = "UTC",
    encoding: EncodingOption = "",
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Pass over videos that the library lacks.")
    ] = False,
    dry_run: DryRunFlag = False,
    lift_denies: LiftDeniesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Apply a CSV file with a column "video" and any of title, collection, channel, air time."""
    from shotbase.v1.metadata_pb2 import ImportMetadataRequest

    request = ImportMetadataRequest(
        content=read_upload(file),
        file_name=printable(file.name),
        date_order=date_order,
        time_zone=time_zone,
        encoding=encoding,
        skip_unknown=skip_unknown,
        dry_run=dry_run,
        lift_denies=lift_denies,
    )
    with connect() as client:
        imported = client.metadata.ImportMetadata(request)
    if imported.assumed_encoding:
        say(f"Read as {imported.assumed_encoding}. If letters look wrong, repeat with --encoding.")
    if imported.ignored_columns:
        say(f"Ignored columns: {', '.join(imported.ignored_columns)}")
    if imported.unknown_videos:
        say(f"Passed over {counted(len(imported.unknown_videos), 'unknown video')}")
    if as_json:
        print_message(imported)
    else:
        _print_outcome(imported.videos, imported.effect, dry_run)


def _print_outcome(videos: Iterable["Video"], effect: "MoveEffect", dry_run: bool) -> None:
    def aired(video: "Video") -> str:
        return format_moment(video.air_time.ToDatetime(UTC)) if video.HasField("air_time") else ""

    rows = ((v.name, v.title, v.collection, v.channel, aired(v)) for v in videos)
    print_effect(effect)
    if dry_run:
        say("Nothing was changed.")
    else:
        print_table(("video", "title", "collection", "channel", "air time"), rows)
