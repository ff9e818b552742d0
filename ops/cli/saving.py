"""Writing an export to the files that a command names."""

from pathlib import Path
from typing import TYPE_CHECKING

from catalog.errors import InvalidInput
from ops.cli.connection import connect
from ops.cli.options import in_a_folder
from ops.cli.output import counted, progress_bar, say

if TYPE_CHECKING:
    from shotbase.v1.library_pb2 import ExportRequest, ExportSummary


def save(request: "ExportRequest", outputs: list[Path], as_user: str) -> None:
    for output in outputs:
        _check(output)
    with connect(as_user) as client:
        for output in outputs:
            with progress_bar(output.name) as progress:
                client.save(request, output, _say_what_comes, progress)
            say(f"Wrote {output}")


def _say_what_comes(summary: "ExportSummary") -> None:
    say(f"Exporting {counted(summary.shots, 'shot')} of {counted(summary.videos, 'video')}")
    if left_out := summary.shots_left_out:
        say(f"warning: left out {counted(left_out, 'hit')} that the user may not export")


def _check(output: Path) -> None:
    if not output.suffix:
        raise InvalidInput(f"{output} needs an extension, such as .mp4, to name its format")
    in_a_folder(output)
    if output.exists() and not output.is_file():
        raise InvalidInput(f"{output}: not a regular file")
    if output.exists() and _is_in_library(output):
        raise InvalidInput(f"{output} is a video of the library, and those are never changed")


def _is_in_library(path: Path) -> bool:
    from catalog import ids
    from service.store.files import content_hash
    from shotbase.v1.library_pb2 import ListVideosRequest

    request = ListVideosRequest(containing=ids.format_id(ids.video_id(content_hash(path))))
    with connect() as client:
        return client.library.ListVideos(request).total > 0
