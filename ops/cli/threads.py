"""`shotbase thread` and `shotbase thread-settings`"""

from typing import Annotated

import typer

from ops.cli.connection import AsOption, connect
from ops.cli.output import JsonFlag, clock, print_message, print_table, say

app = typer.Typer()

_LARGEST = 2**32 - 1  # that a request can hold


@app.command()
def thread(
    shot: Annotated[str, typer.Argument(help="A shot's id.")],
    kind: Annotated[str, typer.Option(help="semantic, visual, words or time.")] = "semantic",
    reach: Annotated[int, typer.Option(min=0, max=_LARGEST, help="Shots on each side.")] = 10,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Show the shots around a shot in its thread."""
    from shotbase.v1.threads_pb2 import GetThreadRequest

    with connect(as_user) as client:
        found = client.threads.GetThread(GetThreadRequest(shot_id=shot, kind=kind, reach=reach))
    if as_json:
        print_message(found)
    elif not found.shots:
        say("The shot is in no thread of this kind.")
    else:
        rows = (
            (step, one.shot_id, one.video, clock(one.start), clock(one.end), one.concept)
            for step, one in enumerate(found.shots, -found.centre)
        )
        title = f"Shot {found.offset + found.centre + 1:,} of {found.length:,}"
        print_table(("step", "shot", "video", "start", "end", "concept"), rows, title=title)


@app.command()
def thread_settings(
    *,
    distance: Annotated[
        str | None, typer.Option(help="intersection, manhattan, euclidean or cosine.")
    ] = None,
    clustering: Annotated[
        str | None, typer.Option(help="kmeans, single-link or complete-link.")
    ] = None,
    order: Annotated[str | None, typer.Option(help="closest-neighbour or air-time.")] = None,
    longest: Annotated[
        int | None, typer.Option(min=0, max=_LARGEST, help="Divide clusters of more shots.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Prune shots whose best concept scores less.")
    ] = None,
    most_shots: Annotated[
        int | None, typer.Option(min=0, max=_LARGEST, help="Thread no more. 0 sets no limit.")
    ] = None,
    top_n: Annotated[
        int | None,
        typer.Option(min=0, max=_LARGEST, help="Under that limit, spare so many of each concept."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show how threads are made, or change it."""
    from shotbase.v1.threads_pb2 import ConfigureThreadsRequest, ThreadSettings

    changes = ThreadSettings(
        distance=distance,
        clustering=clustering,
        order=order,
        longest=longest,
        threshold=threshold,
        most_shots=most_shots,
        top_n=top_n,
    )
    with connect() as client:
        now = client.threads.ConfigureThreads(ConfigureThreadsRequest(changes=changes)).settings
    if as_json:
        print_message(now)
    else:
        rows = ((field.name.replace("_", "-"), value) for field, value in now.ListFields())
        print_table(("setting", "value"), rows)
