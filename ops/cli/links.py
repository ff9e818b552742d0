"""`shotbase link`"""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from acl.times import format_moment
from catalog.errors import InvalidInput
from ops.cli.access.users import read_password
from ops.cli.connection import AsOption, connect
from ops.cli.options import EndOption, StartOption, VideoArgument, date_option
from ops.cli.output import JsonFlag, clock, counted, print_json, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.links_pb2 import Link

app = typer.Typer(
    name="link", help="Show clips to people who have no account.", no_args_is_help=True
)


@app.command()
def create(
    video: VideoArgument = "",
    playlist: Annotated[str | None, typer.Option(help="In place of a video.")] = None,
    start: StartOption = None,
    end: EndOption = None,
    title: Annotated[str, typer.Option(help="What its holders read.")] = "",
    until: Annotated[
        datetime | None, date_option("--until", "When it expires: 2030-06-30.")
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, max=366, help="7 by default.")] = None,
    password: Annotated[
        str | None, typer.Option(help="Give - to read it from standard input.")
    ] = None,
    site: Annotated[str, typer.Option(metavar="URL", help="Where browsers reach the server.")] = "",
    unrestricted: Annotated[
        bool, typer.Option("--unrestricted", help="Also show what rules deny or mask.")
    ] = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Print a new link. It shows what the user of --as may play, or else what no rule closes."""
    from shotbase.documents import as_document
    from shotbase.v1.links_pb2 import CreateLinkRequest

    if bool(video) == bool(playlist) or (playlist and (start, end) != (None, None)):
        raise InvalidInput("give either VIDEO, perhaps with --start and --end, or --playlist")
    if days and until:
        raise InvalidInput("give either --days or --until")
    if (password := read_password(password)) == "":
        raise InvalidInput("the password is empty. Leave out --password for a link without one.")
    request = CreateLinkRequest(
        clip={"video": video, "start": start, "end": end} if video else None,
        playlist=playlist,
        title=title,
        expires=datetime.now(UTC) + timedelta(days) if days else until,
        password=password,
        unrestricted=unrestricted,
    )
    with connect(as_user) as client:
        made = client.links.CreateLink(request)
    address = site.removesuffix("/") + made.path
    say(f"Made link {made.link.link_id}, until {_expiry(made.link)}. It cannot be shown again.")
    if as_json:
        print_json(as_document(made.link) | {"address": address})
    else:
        print(address)


@app.command("list")
def list_links(
    video: VideoArgument = "", as_user: AsOption = "", as_json: JsonFlag = False
) -> None:
    """List the links that have not expired, or those that show some of one video."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.links_pb2 import ListLinksRequest

    with connect(as_user) as client:
        listing = pages(client.links.ListLinks, ListLinksRequest(video=video, page_size=1000))
        found = [link for page in listing for link in page.links]
    if as_json:
        print_json({"links": list(map(as_document, found))})
        return
    rows = ((k.link_id, k.title, k.maker, _subject(k), _expiry(k), _state(k)) for k in found)
    print_table(("link", "title", "maker", "shows", "expires", "state"), rows)


@app.command()
def revoke(link_id: Annotated[str, typer.Argument(help="As `link list` gives it.")]) -> None:
    """Revoke a link. Playback stops at its next segment."""
    from shotbase.v1.links_pb2 import RevokeLinkRequest

    with connect() as client:
        client.links.RevokeLink(RevokeLinkRequest(link_id=link_id))
    say(f"Revoked {link_id}.")


@app.command()
def resume(
    link_id: Annotated[str, typer.Argument(help="As `link list` gives it.")] = "",
    everything: Annotated[
        bool, typer.Option("--all", help="Those of --as, or else all that a restore suspended.")
    ] = False,
    as_user: AsOption = "",
) -> None:
    """Let a link work again after a restore, a new password, or the disabling of its maker."""
    from shotbase.v1.links_pb2 import ResumeLinksRequest

    if everything == bool(link_id):
        raise InvalidInput("give either LINK_ID or --all")
    request = ResumeLinksRequest(link_id=link_id or None, all=everything or None)
    with connect(as_user) as client:
        count = client.links.ResumeLinks(request).count
    say(f"Resumed {counted(count, 'link')}.")


def _subject(link: "Link") -> str:
    if link.HasField("clip"):
        return f"{link.clip.video} {clock(link.clip.start)}-{clock(link.clip.end)}"
    return link.playlist_id and f"playlist {link.playlist_id}"


def _expiry(link: "Link") -> str:
    return format_moment(link.expires.ToDatetime(UTC).replace(microsecond=0))


def _state(link: "Link") -> str:
    state = "suspended" if link.suspended else "needs its password" if link.has_password else "open"
    return state + ", unrestricted" * link.unrestricted
