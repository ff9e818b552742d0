"""What the holder of a share link gets: its maker's view at this moment, narrowed to its clips."""

import hmac
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine

from acl.audit import Entry
from acl.login import THROTTLED, count_attempt, forgive_attempts
from acl.narrowing import narrowed
from acl.passwords import verify_password
from acl.policy import PUBLIC, Principal
from acl.users import OWNER, find_account
from catalog.database import consistent_read
from catalog.errors import LimitExceeded, NotFound, PermissionDenied, Unauthenticated
from catalog.ids import format_id, is_id, missing
from catalog.revision import read_revisions
from catalog.spans import clipped
from catalog.videos import Metadata, Video
from catalog.vocabulary import Level, Span
from retrieval.scope import Scope
from service.store.links import ShareLink, clips_of, find_link
from service.store.playlists import StoredClip
from service.use_cases.actor import Actor
from service.use_cases.live_state import LiveState, State
from service.use_cases.sharing.sharer import SeenClip, Sharer, may_link, playable_spans

DEAD = "there is no such link. It may have expired or been revoked."

_NARROWED_ROWS_KEPT = 32_000_000  # a view takes a few bytes for each shot of the library

_Ranges: TypeAlias = frozenset[tuple[int, Span]]  # each of a video


class HolderScope(Scope):
    """Its videos go by their ids, since a file's name may tell more than the maker meant to."""

    def video(self, name_or_id: str) -> Video:
        if not is_id(name_or_id):
            raise missing("video", name_or_id)
        return replace(super().video(name_or_id), name=name_or_id)


@dataclass(frozen=True)
class LinkActor(Actor):
    """The maker answers for every viewing."""

    link: str = ""

    def entry(self, action: str, **detail: object) -> Entry:
        return super().entry(action, **detail, link=self.link)


class Showing(NamedTuple):
    link: ShareLink
    maker: Sharer
    clips: Sequence[StoredClip]
    scope: HolderScope

    def seen_clips(self) -> list[SeenClip]:
        """A holder is not the author of the notes. A lone clip goes by the link's title only."""
        playable, seen = cache(partial(playable_spans, self.scope)), []
        for clip in self.maker.sees(self.clips):
            window = Span(clip.spans[0].start, clip.spans[-1].end)
            if spans := clipped(playable(clip.video.id), window):
                title = clip.video.metadata.title if isinstance(self.link.subject, int) else ""
                video = replace(clip.video, name="", metadata=Metadata(title))
                seen.append(clip._replace(video=video, spans=spans))
        return seen

    def actor(self, stranger: Actor) -> LinkActor:
        return LinkActor(
            stranger.log,
            self.link.maker,
            stranger.address,
            token="",
            is_awaited=stranger.is_awaited,
            link=format_id(self.link.id),
        )


class _Found(NamedTuple):
    revision: int
    link: ShareLink
    maker: Principal
    clips: Sequence[StoredClip]


class Showings:
    """Reads a link anew for every request, so that whatever ends it stops the next segment."""

    def __init__(self, engine: Engine, live: LiveState) -> None:
        self._engine, self._live = engine, live
        self._narrowers = WeakKeyDictionary[State, Callable[[Scope, _Ranges], HolderScope]]()

    def open(self, stranger: Actor, secret: str, password: str) -> tuple[Showing, str] | None:
        """With the pass for its media, or nothing if it has a password and none is given."""
        showing = self._showing(secret)
        if showing is None:
            stranger.audit("link.unknown")
            raise NotFound(DEAD)
        actor = showing.actor(stranger)
        if showing.link.password_hash:
            if not password:
                return None
            self._check_password(actor, showing.link, secret, password)
        actor.audit("link.open")
        return showing, _pass_of(showing.link, secret)

    def admit(self, given: str) -> Showing:
        """By the pass that `open` gave."""
        secret = given.partition(".")[0]
        showing = self._showing(secret)
        if (
            showing
            and given.isascii()
            and hmac.compare_digest(given, _pass_of(showing.link, secret))
        ):
            return showing
        raise Unauthenticated(DEAD)

    def _showing(self, secret: str) -> Showing | None:
        while found := self._read(secret):
            loaded = self._live.at(found.revision)
            # The maker's roles and the rules must date from the same moment.
            if loaded.revision == found.revision or (
                (again := self._read(secret)) and again.maker == found.maker
            ):
                return self._narrow(loaded.state, found)
        return None

    def _read(self, secret: str) -> _Found | None:
        with consistent_read(self._engine) as connection:
            link = find_link(connection, secret)
            if link and not link.is_suspended and (maker := active_maker(connection, link.maker)):
                revision, _ = read_revisions(connection)
                return _Found(revision, link, maker, clips_of(connection, link))
        return None

    def _narrow(self, state: State, found: _Found) -> Showing | None:
        if not may_link(state.policy, found.maker):
            return None
        if state not in self._narrowers:
            kept = min(max(_NARROWED_ROWS_KEPT // (len(state.contents.shots) + 1), 16), 1024)
            self._narrowers[state] = lru_cache(kept)(holder_scope)
        maker = sharer_behind(state, found.maker, found.link)
        scope = self._narrowers[state](maker.scope, ranges_of(found.clips))
        return Showing(found.link, maker, found.clips, scope) if shows_anything(scope) else None

    def _check_password(self, actor: Actor, link: ShareLink, secret: str, password: str) -> None:
        with self._engine.begin() as connection:
            has_room = count_attempt(connection, secret, actor.address)
        if not has_room:
            actor.log.add_of_stranger(actor.entry("link.throttled"))
            raise LimitExceeded(THROTTLED)
        if not verify_password(password, link.password_hash):
            actor.audit("link.failed")
            raise PermissionDenied("the password is wrong")
        with self._engine.begin() as connection:
            forgive_attempts(connection, secret, actor.address)


def active_maker(connection: Connection, name: str) -> Principal | None:
    if name == OWNER.name:
        return OWNER
    account = find_account(connection, name)
    return account.principal if account.state == "active" and not account.has_lapsed else None


def sharer_behind(state: State, maker: Principal, link: ShareLink) -> Sharer:
    """Whose view a link narrows. No rule binds an admin, so by default all bind their links."""
    principal = PUBLIC if maker.is_admin and not link.is_unrestricted else maker
    return Sharer(principal, state.policy, state.scope(principal))


def ranges_of(clips: Sequence[StoredClip]) -> _Ranges:
    return frozenset((clip.video, clip.span) for clip in clips)


def holder_scope(makers: Scope, ranges: _Ranges) -> HolderScope:
    """A video that waits for review is left out, even if the maker may play it."""
    contents, by_video = makers.contents, defaultdict(list)
    for video, span in ranges:
        if video in contents.videos and not contents.videos[video].held:
            by_video[video].append(span)
    rows = ((contents.rows_of(contents.videos[video]), spans) for video, spans in by_video.items())
    return HolderScope(contents, narrowed(makers.view, contents.whole_shots, rows))


def shows_anything(scope: Scope) -> bool:
    return len(scope.time(Level.PLAY).rows) > 0


def _pass_of(link: ShareLink, secret: str) -> str:
    """It takes both the secret, which is not stored, and the salted hash, which is not told."""
    key = (link.password_hash or "").encode()
    return f"{secret}.{hmac.digest(key, secret.encode(), 'sha256').hex()}"
