"""`shotbase bench search`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, print_report, progress_bar, say

if TYPE_CHECKING:
    from ops.bench.search import Row

app = typer.Typer()


class Part(StrEnum):
    TEXTS = "texts"
    FEEDBACK = "feedback"
    EXCERPTS = "excerpts"
    PHRASES = "phrases"


@app.command()
def search(
    data: Annotated[Path, typer.Argument(help="A folder of labelled video with a manifest.jsonl.")],
    only: Annotated[list[Part] | None, typer.Option(help="Run this part. May be repeated.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well texts, excerpts and feedback find things, in a scratch library."""
    from ops.bench.phrases import phrase_rows

    parts = set(only or Part)
    rows = _clip_rows(data, parts) if parts - {Part.PHRASES} else []
    if Part.PHRASES in parts:
        say("measuring phrases")
        rows += phrase_rows(data)
    print_report({"rows": rows}, as_json)


def _clip_rows(data: Path, parts: set[Part]) -> "list[Row]":
    from ops.bench.manifest import read_manifest
    from ops.bench.scratch_library import scratch_library
    from ops.bench.search import KINDS, excerpts, feedback, texts
    from ops.owner_socket import serving_owner
    from service.ingest import ingest_file
    from service.metadata import change_metadata
    from shotbase import Client

    entries, rows = read_manifest(data, *KINDS), []
    with scratch_library() as library:
        with progress_bar("mining") as progress:
            for done, entry in enumerate(entries, start=1):
                video = ingest_file(library, entry["path"]).video
                with library.changing_content() as connection:  # file names hold the answers
                    change_metadata(connection, video.id, {"title": "untitled"})
                progress(done / len(entries))
        with serving_owner(library, announce=False) as address, Client(address) as client:
            if Part.TEXTS in parts:
                rows += texts.caption_rows(client, entries) + texts.absence_rows(client)
            if Part.FEEDBACK in parts:
                rows += feedback.feedback_rows(client, entries)
            if Part.EXCERPTS in parts:
                with progress_bar("excerpts") as progress:
                    rows += excerpts.excerpt_rows(client, entries, progress)
    return rows
