"""A user as playlists and links know them: their roles, and what they may play of a clip."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from acl.masks import masks_on
from acl.policy import Policy, Principal
from catalog.errors import InvalidInput
from catalog.ids import random_id
from catalog.spans import clipped, covered
from catalog.videos import Video, one_line
from catalog.vocabulary import Level, Span
from retrieval.scope import Scope
from service.store.playlists import StoredClip
from service.use_cases.viewing.playback import Clip

MAX_TITLE = 200


class SeenClip(NamedTuple):
    """What one user may play of a clip. It says nothing of the rest."""

    id: int
    video: Video
    spans: list[Span]
    note: str

    @property
    def duration(self) -> float:
        return sum(span.duration for span in self.spans)


class Sharer:
    """Lives for one request."""

    def __init__(self, principal: Principal, policy: Policy, scope: Scope) -> None:
        self.name, self.is_admin = principal.name, principal.is_admin
        self.roles = policy.with_inherited(principal.roles)
        self.may_link = may_link(policy, principal)
        self.policy, self.scope = policy, scope
        self._playable = cache(partial(playable_spans, scope))

    @property
    def reachable_roles(self) -> list[str]:
        """Those to share a playlist with. Most users know of none but their own."""
        knows_all = self.may_link or self.scope.view.authority
        return sorted(
            role.name for role in self.policy.roles if knows_all or role.name in self.roles
        )

    def cut(self, wanted: Clip, note: str = "") -> StoredClip:
        """A new clip, from the first moment of a range that the user may play to the last."""
        if wanted.skim_level:
            raise InvalidInput("a skim cannot be shared. Give a range instead.")
        video = self.scope.video(wanted.video)
        if not (spans := clipped(self.scope.spans(video, Level.PLAY), wanted.window)):
            raise InvalidInput(f'there is nothing to show in that range of "{video.name}"')
        span = Span(spans[0].start, spans[-1].end)
        return StoredClip(random_id(), video.id, span, one_line("note", note))

    def sees(self, clips: Iterable[StoredClip], author: str | None = None) -> list[SeenClip]:
        """A note may tell of any part of its clip, so all but its author need the whole."""
        seen = []
        for clip in clips:
            if spans := clipped(self._playable(clip.video), clip.span):
                video = self.scope.contents.videos[clip.video]
                may_read = clip.note and (
                    author == self.name or self._is_whole(video, clip.span, spans)
                )
                seen.append(SeenClip(clip.id, video, spans, clip.note if may_read else ""))
        return seen

    def _is_whole(self, video: Video, span: Span, playable: list[Span]) -> bool:
        masks = masks_on(self.scope.view.masks, self.scope.contents.rows_of(video))
        is_masked = any(clipped(spans, span) for _, spans in masks)
        return not is_masked and covered(np.array([span]), playable)[0]


def playable_spans(scope: Scope, video_id: int) -> list[Span]:
    """None of a video that is hidden or gone."""
    video = scope.contents.videos.get(video_id)
    if video and scope.view.allows(Level.PLAY)[scope.contents.rows_of(video)].any():
        return scope.spans(video, Level.PLAY)
    return []


def may_link(policy: Policy, principal: Principal) -> bool:
    held = policy.with_inherited(principal.roles)
    return principal.is_admin or any(role.shares and role.name in held for role in policy.roles)


def title_of(text: str) -> str:
    if len(text) > MAX_TITLE:
        raise InvalidInput(f"a title has {MAX_TITLE} characters at most, not {len(text):,}")
    return one_line("title", text)
