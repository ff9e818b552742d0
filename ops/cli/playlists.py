"""`shotbase playlist`"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from catalog.errors import InvalidInput
from ops.cli.connection import AsOption, connect
from ops.cli.options import EndOption, StartOption, VideoArgument, list_option
from ops.cli.output import JsonFlag, clock, print_json, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.playlists_pb2 import Playlist

app = typer.Typer(
    name="playlist", help="Keep lists of clips, and share them with roles.", no_args_is_help=True
)

_Playlist = Annotated[str, typer.Argument(help="Its id, or its title if it is the user's own.")]
_Clip = Annotated[int, typer.Argument(min=1, help="Its number in `playlist show`.")]
_Roles = Annotated[list[str] | None, list_option("--role", "ROLE", "Share it with this role")]
_Note = Annotated[str | None, typer.Option(help="Shown to those who may play all of the clip.")]


@app.command()
def create(
    title: Annotated[str, typer.Argument(help="Such as Week 1.")],
    roles: _Roles = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Make an empty playlist. With --as, it belongs to that user."""
    from shotbase.v1.playlists_pb2 import CreatePlaylistRequest

    with connect(as_user) as client:
        made = client.playlists.CreatePlaylist(CreatePlaylistRequest(title=title, roles=roles))
    say(f'Made "{made.playlist.title}", with the id {made.playlist.playlist_id}.')
    if as_json:
        print_message(made.playlist)


@app.command("list")
def list_playlists(as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """List everyone's playlists, or those that a user sees."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.playlists_pb2 import ListPlaylistsRequest

    with connect(as_user) as client:
        listing = pages(client.playlists.ListPlaylists, ListPlaylistsRequest(everyones=not as_user))
        found = [playlist for page in listing for playlist in page.playlists]
    if as_json:
        print_json({"playlists": list(map(as_document, found))})
        return
    rows = (
        (p.playlist_id, p.title, p.owner, ", ".join(p.roles), p.clip_count, clock(p.duration))
        for p in found
    )
    print_table(("playlist", "title", "owner", "shared with", "clips", "length"), rows)


@app.command()
def show(playlist: _Playlist, as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """List a playlist's clips."""
    _print(_get(playlist, as_user), as_json)


@app.command()
def add(
    playlist: _Playlist,
    video: VideoArgument,
    start: StartOption = None,
    end: EndOption = None,
    note: _Note = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Add a video, or a range of it, at the end."""
    new = {"clip": {"video": video, "start": start, "end": end}, "note": note}
    _edit(playlist, as_user, as_json, add=[new])


@app.command("set-clip")
def set_clip(
    playlist: _Playlist,
    clip: _Clip,
    start: StartOption = None,
    end: EndOption = None,
    note: _Note = None,
    to: Annotated[int | None, typer.Option(min=1, help="Its new number.")] = None,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Change a clip's range, its note or its place."""
    clip_id, order = _take(playlist, clip, as_user)
    order.insert((to or clip) - 1, clip_id)
    change = {"clip_id": clip_id, "start": start, "end": end, "note": note}
    _edit(playlist, as_user, as_json, change=[change], order=order)


@app.command("remove-clip")
def remove_clip(
    playlist: _Playlist, clip: _Clip, as_user: AsOption = "", as_json: JsonFlag = False
) -> None:
    """Take a clip out."""
    clip_id, _ = _take(playlist, clip, as_user)
    _edit(playlist, as_user, as_json, remove=[clip_id])


@app.command("set")
def set_details(
    playlist: _Playlist,
    title: Annotated[str | None, typer.Option(help="A new one.")] = None,
    roles: _Roles = None,
    private: Annotated[bool, typer.Option("--private", help="Share it with no role.")] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Rename a playlist, or replace the roles with which it is shared."""
    if private and roles:
        raise InvalidInput("give either --role or --private")
    shared = {"names": roles or []} if private or roles else None
    _edit(playlist, as_user, as_json, title=title, roles=shared)


@app.command()
def delete(playlist: _Playlist, as_user: AsOption = "") -> None:
    """Delete a playlist and its links."""
    from shotbase.v1.playlists_pb2 import DeletePlaylistRequest

    with connect(as_user) as client:
        client.playlists.DeletePlaylist(DeletePlaylistRequest(playlist=playlist))
    say(f'Deleted "{playlist}".')


def _get(playlist: str, as_user: str) -> "Playlist":
    from shotbase.v1.playlists_pb2 import GetPlaylistRequest

    with connect(as_user) as client:
        return client.playlists.GetPlaylist(GetPlaylistRequest(playlist=playlist)).playlist


def _take(playlist: str, number: int, as_user: str) -> tuple[str, list[str]]:
    """The id of the clip with this number, and those of the others."""
    clip_ids = [clip.clip_id for clip in _get(playlist, as_user).clips]
    if number > len(clip_ids):
        raise InvalidInput(f'"{playlist}" has no clip {number}')
    return clip_ids.pop(number - 1), clip_ids


def _edit(playlist: str, as_user: str, as_json: bool, **changes: Any) -> None:
    from shotbase.v1.playlists_pb2 import EditPlaylistRequest

    with connect(as_user) as client:
        edited = client.playlists.EditPlaylist(EditPlaylistRequest(playlist=playlist, **changes))
    _print(edited.playlist, as_json)


def _print(playlist: "Playlist", as_json: bool) -> None:
    if as_json:
        print_message(playlist)
        return
    rows = (
        (number, clip.video, clock(clip.start), clock(clip.end), clip.note)
        for number, clip in enumerate(playlist.clips, 1)
    )
    print_table(("clip", "video", "start", "end", "note"), rows)
