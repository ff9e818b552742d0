"""The holder of a share link, who has no account and reaches only what plays its clips."""

from acl.policy import Principal
from catalog.ids import format_id
from retrieval.scope import Scope
from service.api.caller import Caller, Claim
from service.library import Library
from service.use_cases.actor import Actor
from service.use_cases.sharing.showing import Showing

SCHEME = "Link"

# To any other call or route, a pass is no token, and its holder is a stranger.
_FOR_HOLDERS = {
    "Library.GetPlayback",
    "media.captions",
    "media.master_playlist",
    "media.playlist",
    "media.poster",
    "media.segment",
}


def caller_of(library: Library, claim: Claim, endpoint: str | None, authorization: str) -> Caller:
    scheme, _, given = authorization.partition(" ")
    if scheme.lower() == SCHEME.lower() and endpoint in _FOR_HOLDERS:
        return LinkCaller(library, claim.address, given.strip())
    return Caller(library, claim)


class LinkCaller(Caller):
    def __init__(self, library: Library, address: str, given: str) -> None:
        super().__init__(library, Claim(address))
        self._pass = given
        self._admitted: Showing | None = None

    @property
    def principal(self) -> Principal:
        """With none of the maker's roles."""
        _ = self._showing
        return Principal(self.name, frozenset())

    @property
    def scope(self) -> Scope:
        return self._showing.scope

    @property
    def actor(self) -> Actor:
        stranger = Actor(self.library.audit, "", self.claim.address, "", "", self.is_awaited)
        return self._admitted.actor(stranger) if self._admitted else stranger

    def anew(self) -> "LinkCaller":
        again = LinkCaller(self.library, self.claim.address, self._pass)
        again.name, again.is_awaited = self.name, self.is_awaited
        return again

    @property
    def _showing(self) -> Showing:
        """A link has a rate limit of its own, so that its holders cannot spend the maker's."""
        if self._admitted is None:
            self._admitted = self.library.showings.admit(self._pass)
            is_new, self.name = not self.name, f"(link {format_id(self._admitted.link.id)})"
            if is_new:
                self.count(1)
        return self._admitted
