"""`shotbase ingest`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from catalog.errors import InvalidInput
from ops.cli.output import JsonFlag, counted, print_json, progress_bar, say

if TYPE_CHECKING:
    from service.library import Library


def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Video files, and folders of them.")],
    as_json: JsonFlag = False,
) -> None:
    """Mine files and folders, and return when they are searchable."""
    from catalog.settings import Settings
    from ops.wiring import open_library

    with open_library(Settings.from_environment()) as library:
        report = ingest_with_progress(library, paths)
        library.live.index.rebuild_soon()
    if as_json:
        print_json(report)
    if report["failures"]:
        raise typer.Exit(1)


def ingest_with_progress(library: "Library", paths: list[Path]) -> dict[str, list[Any]]:
    """A file that cannot be mined gets one line, and the others go on."""
    from catalog.ids import format_id
    from service.files import display_name, files_to_mine
    from service.ingest import ingest_file

    files = list(files_to_mine(paths))
    if not files:
        say(f"There are no videos in {', '.join(map(str, paths))}")
    report: dict[str, list[Any]] = {"videos": [], "failures": []}
    for number, path in enumerate(files, 1):
        name = display_name(path)
        try:
            with progress_bar(f"{number}/{len(files)} {name}") as progress:
                video, is_new = ingest_file(library, path, progress)
        except InvalidInput as error:
            say(f"error: {error}")
            report["failures"].append({"name": name, "error": str(error)})
            continue
        notes = [
            counted(video.shot_count, "shot") if is_new else "already in the library",
            video.facts.damage and f"partial: {video.facts.damage}",
            video.held and "held for review, since it replaces a video with denies or pins",
        ]
        say(f"{name}: {'; '.join(note for note in notes if note)}")
        summary = {"name": video.name, "state": video.state, "shots": video.shot_count}
        report["videos"].append({"video_id": format_id(video.id), **summary, "is_new": is_new})
    return report
