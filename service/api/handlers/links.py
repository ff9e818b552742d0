"""shotbase.v1.Links"""

from datetime import UTC, datetime, timedelta

from catalog.errors import InvalidInput
from catalog.ids import format_id
from service.api.caller import Caller
from service.api.handlers.messages import by_falling_id, clip_of, moment_of
from service.api.handlers.playlists import clip_message, sharer_of
from service.api.link_caller import SCHEME
from service.use_cases.administering.accounts import is_external
from service.use_cases.sharing import links
from service.use_cases.sharing.links import LinkRequest, ListedLink
from shotbase.v1 import links_pb2 as pb

WATCH_PATH = "/watch"

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)
_LAST_TICK = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _TICK


def create_link(caller: Caller, request: pb.CreateLinkRequest) -> pb.CreateLinkResponse:
    """A browser sends nothing after a "#" to a server, nor in a Referer header."""
    if not request.WhichOneof("subject"):
        raise InvalidInput("a link needs a clip or a playlist")
    subject = clip_of(request.clip) if request.HasField("clip") else request.playlist
    limits = moment_of(request, "expires"), request.password, request.unrestricted
    wanted = LinkRequest(subject, request.title, *limits)
    library, user = caller.library, sharer_of(caller)
    state = library.live.at(library.revision.read()).state
    made, secret = links.create_link(library.engine, state, user, caller.actor, wanted)
    return pb.CreateLinkResponse(link=_message(made), path=f"{WATCH_PATH}#{secret}")


def list_links(caller: Caller, request: pb.ListLinksRequest) -> pb.ListLinksResponse:
    def load(count: int, below: int | None) -> list[ListedLink]:
        before = None if below is None else _EPOCH + min(below, _LAST_TICK) * _TICK
        engine, user = caller.library.engine, sharer_of(caller)
        return links.list_links(engine, user, request.video, count, before)

    found, token = by_falling_id(request, load, lambda one: (one.link.created - _EPOCH) // _TICK)
    return pb.ListLinksResponse(links=map(_message, found), next_page_token=token)


def revoke_link(caller: Caller, request: pb.RevokeLinkRequest) -> pb.RevokeLinkResponse:
    links.revoke_link(caller.library.engine, sharer_of(caller), caller.actor, request.link_id)
    return pb.RevokeLinkResponse()


def resume_links(caller: Caller, request: pb.ResumeLinksRequest) -> pb.ResumeLinksResponse:
    which = None if request.all else request.link_id
    count = links.resume_links(caller.library.engine, sharer_of(caller), caller.actor, which)
    return pb.ResumeLinksResponse(count=count)


def get_link_options(caller: Caller, _: pb.GetLinkOptionsRequest) -> pb.GetLinkOptionsResponse:
    if not sharer_of(caller).may_link:
        return pb.GetLinkOptionsResponse()
    sign_on, engine = caller.library.settings.sign_on, caller.library.engine
    return pb.GetLinkOptionsResponse(
        may_link=True,
        default_days=links.DEFAULT_LIFETIME.days,
        longest_days=links.LONGEST_LIFETIME.days,
        embed_origins=caller.library.settings.embed_origins,
        trust_days=sign_on.trust_days if sign_on and is_external(engine, caller.principal) else 0,
    )


def open_link(caller: Caller, request: pb.OpenLinkRequest) -> pb.OpenLinkResponse:
    opened = caller.library.showings.open(caller.actor, request.secret, request.password)
    if opened is None:
        return pb.OpenLinkResponse(needs_password=True)
    showing, given = opened
    return pb.OpenLinkResponse(
        title=showing.link.title,
        clips=map(clip_message, showing.seen_clips()),
        authorization=f"{SCHEME} {given}",
    )


def _message(listed: ListedLink) -> pb.Link:
    link = listed.link
    return pb.Link(
        link_id=format_id(link.id),
        title=link.title,
        maker=link.maker,
        clip=listed.clip and clip_message(listed.clip),
        playlist_id=format_id(link.subject) if isinstance(link.subject, int) else None,
        created=link.created,
        expires=link.expires,
        has_password=bool(link.password_hash),
        suspended=listed.is_suspended,
        resumable=link.is_suspended,
        unrestricted=link.is_unrestricted,
    )
