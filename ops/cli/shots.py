"""`shotbase shots`: the camera shots of a file, with no database and no model."""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_json, print_table, say

app = typer.Typer()


@app.command()
def shots(
    file: Annotated[Path, typer.Argument(help="A video file.")], as_json: JsonFlag = False
) -> None:
    """List the camera shots of a video file."""
    import cv2

    from indexer.quick_shots import read_camera_shots

    cv2.setNumThreads(1)  # its pictures are tiny, and its idle threads would slow the decoder
    found, damage = read_camera_shots(file)
    if damage:
        say(f"warning: {file.name} is partial: {damage}")
    if as_json:
        fields = ("first_frame", "start", "end", "blend_start")
        listed = [{field: getattr(shot, field) for field in fields} for shot in found]
        print_json({"duration": found[-1].end, "damage": damage, "shots": listed})
    else:
        rows = (
            (
                number,
                s.first_frame,
                f"{s.start:.3f}",
                f"{s.end:.3f}",
                f"{s.end - s.blend_start:.3f}",
            )
            for number, s in enumerate(found, start=1)
        )
        print_table(("shot", "first frame", "start", "end", "transition out"), rows)
