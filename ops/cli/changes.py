"""`shotbase changes`"""

import json
from typing import Annotated

import typer

from ops.cli.connection import AsOption, connect

app = typer.Typer()


@app.command()
def changes(
    resume: Annotated[str, typer.Option(metavar="TOKEN", help="Only what came after it.")] = "",
    follow: Annotated[bool, typer.Option("--follow", help="Go on until stopped.")] = False,
    jobs: Annotated[bool, typer.Option("--jobs", help="Of jobs, and not of videos.")] = False,
    as_user: AsOption = "",
) -> None:
    """Print what has changed, as lines of JSON that each hold a token to resume from."""
    from shotbase.documents import as_document

    with connect(as_user) as client:
        watch = client.watch_jobs if jobs else client.watch_videos
        for batch in watch(resume, follow=follow):
            print(json.dumps(as_document(batch)), flush=True)
