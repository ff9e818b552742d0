"""`shotbase bench web`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_report, say

app = typer.Typer()


@app.command()
def web(
    videos: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="To mine.")],
    steps: Annotated[int, typer.Option(min=1, help="Keys to press in the SphereBrowser.")] = 120,
    as_json: JsonFlag = False,
) -> None:
    """Time playback and the SphereBrowser in Chromium, on a scratch library of VIDEOS."""
    from acl.policy import Effect, Rule, Target
    from catalog.ids import format_id
    from catalog.vocabulary import Level
    from ops.bench.page import page_rows
    from ops.bench.scratch_library import enrol, scratch_library
    from ops.listeners import Listening, serving_http
    from service.ingest import ingest_file

    with scratch_library() as library:
        say("mining")
        video_ids = [format_id(ingest_file(library, path).video.id) for path in videos]
        password = enrol(library, "viewer", [Rule(Effect.ALLOW, Target(), Level.PLAY)])
        library.warm_up()
        with serving_http(library, Listening()) as url:
            rows = page_rows(url, "viewer", password, video_ids, steps)
    print_report({"rows": rows}, as_json)
