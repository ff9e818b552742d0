"""`shotbase mine`: the structure and events of a file, with no database."""

from collections.abc import Sized
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import choose
from ops.cli.options import in_a_folder
from ops.cli.output import JsonFlag, clock, counted, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from shotbase.v1.outline_pb2 import Outline

app = typer.Typer()


@app.command()
def mine(
    file: Annotated[Path, typer.Argument(help="A video file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", callback=in_a_folder, help="Write json, csv, vtt or otio."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Mine the structure and events of a video file."""
    import numpy as np

    from catalog.settings import Settings
    from catalog.storage.locations import display_name
    from indexer.description import describe
    from indexer.events.labels import label_shots
    from retrieval.media.recording import form_of
    from service.use_cases.exporting.outline_files import OUTLINE_FORMATS, Outlined
    from service.use_cases.models import DEFAULT_MODEL, mine_with
    from service.use_cases.viewing.outlines import outline_fields
    from shotbase.v1.outline_pb2 import Outline

    write = output and choose("format", OUTLINE_FORMATS, output.suffix[1:].lower())
    with progress_bar(display_name(file)) as progress:
        mined = mine_with(Settings.from_environment(), DEFAULT_MODEL, file, progress)
    shots, damage = mined.shots, mined.facts.damage
    events = label_shots(shots.cues, shots.spans, shots.structure.scene).event
    unpinned = np.zeros(len(events), np.bool_)
    outline = outline_fields(describe(shots, events, unpinned), mined.facts.duration)
    if damage:
        say(f"warning: {display_name(file)} is partial: {damage}")
    if output and write:
        output.write_bytes(write(Outlined(display_name(file), outline, form_of(file))).encode())
    if as_json:
        print_json({"damage": damage, **outline})
    else:
        print_outline(Outline(**outline))


def print_outline(outline: "Outline") -> None:
    rows = (
        (n, clock(s.start), clock(s.end), len(s.shots), s.event, f"{s.confidence:.2f}", s.evidence)
        for n, s in enumerate(outline.scenes, 1)
    )
    print_table(("scene", "start", "end", "shots", "event", "confidence", "evidence"), rows)
    sizes: dict[str, Sized] = {
        "shot": outline.shots,
        "group": outline.groups,
        "scene": outline.scenes,
        "clustered scene": outline.clustered_scenes,
    }
    ratios = (f"{skim.frame_compression_ratio:.0%}" for skim in outline.skims)
    print(", ".join(counted(len(parts), noun) for noun, parts in sizes.items()))
    print(f"Skim levels 1 to 4 show {', '.join(ratios)} of the running time.")
