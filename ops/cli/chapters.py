"""`shotbase chapters`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.errors import NotFound
from ops.cli.connection import AsOption, connect
from ops.cli.options import AtArgument, VideoArgument, time_option
from ops.cli.output import CLOCK_ROUNDING, JsonFlag, clock, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase import Client
    from shotbase.v1.words_pb2 import Chapter

app = typer.Typer()
chapters = typer.Typer(help="The named parts of a video.")
app.add_typer(chapters, name="chapters", no_args_is_help=True)


@chapters.command("list")
def list_chapters(video: VideoArgument, as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """Show the chapters that were edited, or else the proposed ones."""
    from shotbase.v1.words_pb2 import GetChaptersResponse

    with connect(as_user) as client:
        found = _read(client, video)
    if as_json:
        print_message(GetChaptersResponse(chapters=found))
    elif found:
        rows = ((clock(c.start), clock(c.end), c.title, "yes" * c.proposed) for c in found)
        print_table(("start", "end", "title", "proposed"), rows)
    else:
        say("No chapters.")


@chapters.command()
def add(
    video: VideoArgument,
    at: AtArgument,
    title: Annotated[str, typer.Argument(help="By default, one is proposed.")] = "",
    as_user: AsOption = "",
) -> None:
    """Start a chapter at some time."""
    from shotbase.v1.words_pb2 import Chapter

    with connect(as_user) as client:
        _edit(client, video, None, Chapter(start=at, title=title))
    say(f"Added a chapter at {clock(at)}")


@chapters.command()
def edit(
    video: VideoArgument,
    at: AtArgument,
    title: Annotated[
        str | None, typer.Option(help="Its new title, or empty for a proposal.")
    ] = None,
    start: Annotated[float | None, time_option("--start", "Its new start.")] = None,
    as_user: AsOption = "",
) -> None:
    """Rename or move the chapter that holds some time."""
    from shotbase.v1.words_pb2 import Chapter

    if title is None and start is None:
        raise typer.BadParameter("give --title or --start")
    with connect(as_user) as client:
        old = _chapter_at(client, video, at)
        new = Chapter(
            start=old.start if start is None else start, title=old.title if title is None else title
        )
        _edit(client, video, old, new)
    say(f"Changed the chapter at {clock(old.start)}")


@chapters.command()
def remove(video: VideoArgument, at: AtArgument, as_user: AsOption = "") -> None:
    """Join the chapter that holds some time to the one before it."""
    with connect(as_user) as client:
        _edit(client, video, old := _chapter_at(client, video, at), None)
    say(f"Removed the chapter at {clock(old.start)}")


@chapters.command()
def reset(video: VideoArgument, as_user: AsOption = "") -> None:
    """Give up all edits, and go back to the proposed chapters."""
    from shotbase.v1.editor_pb2 import ResetChaptersRequest

    with connect(as_user) as client:
        client.editor.ResetChapters(ResetChaptersRequest(video=video))
    say(f"The chapters of {video} are the proposed ones again")


def _read(client: "Client", video: str) -> Sequence["Chapter"]:
    from shotbase.v1.words_pb2 import GetChaptersRequest

    return client.words.GetChapters(GetChaptersRequest(video=video)).chapters


def _edit(client: "Client", video: str, before: "Chapter | None", after: "Chapter | None") -> None:
    from shotbase.v1.editor_pb2 import EditChapterRequest

    client.editor.EditChapter(EditChapterRequest(video=video, before=before, after=after))


def _chapter_at(client: "Client", video: str, at: float) -> "Chapter":
    for chapter in reversed(_read(client, video)):
        if chapter.start - CLOCK_ROUNDING <= at < chapter.end:
            return chapter
    raise NotFound(f"no chapter holds the time {clock(at)}")
