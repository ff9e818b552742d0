"""Playlists and links, written to be obviously right, over the frames that a user may play."""

from dataclasses import dataclass, replace

from acl.policy import Effect, Policy, Principal, Rule, Target
from catalog.vocabulary import Level
from tests.support.reference_acl import RATE, held_roles


@dataclass(frozen=True)
class PlainClip:
    video: object
    frames: range
    note: str = ""

    @property
    def asked(self):
        start, end = self.frames.start / RATE, self.frames.stop / RATE
        return {"video": self.video.id, "start": start, "end": end}

    def among(self, frames):
        return [frame for frame in frames if frame in self.frames]


def seen_clips(playlist, user, playable, masks, shown=None):
    """Each as its video's id, its frames and its note.

    `playable` gives a video's open frames, and `masks` what is covered in some of them. A link's
    holder is `shown` fewer, since a dissolve at the edge of a clip shows what lies outside.
    """
    seen = []
    for clip in playlist.clips:
        if frames := clip.among((shown or playable)(clip.video)):
            own = clip.among(playable(clip.video))
            is_whole = own == list(clip.frames) and not masks(clip.video, own)
            may_read = user.name == playlist.owner or is_whole
            seen.append((clip.video.id, frames, clip.note if may_read else ""))
    return seen


def sees_playlist(policy, playlist, user, playable):
    if user.name == playlist.owner or "admin" in user.roles:
        return True
    is_shared = any(role in held_roles(policy, user) for role in playlist.roles)
    return is_shared and any(clip.among(playable(clip.video)) for clip in playlist.clips)


def may_link(policy, user):
    held = held_roles(policy, user)
    return "admin" in held or any(role.shares and role.name in held for role in policy.roles)


def as_for_an_admins_link(policy):
    """A policy and a user: all may be played, and every deny and mask binds."""
    own = {"roles": (), "unless_roles": (), "users": ("anyone",)}
    closing = [replace(rule, **own) for rule in policy.rules if rule.effect in ("deny", "mask")]
    rules = (Rule(Effect.ALLOW, Target(), Level.PLAY, **own), *closing)
    return Policy(rules=rules), Principal("anyone", frozenset())


def link_levels(clips, videos, levels):
    """By shot id and frame: a link plays what its maker may play of its clips, unless held."""
    return {
        shot.id: {
            frame: Level.PLAY
            if level >= Level.PLAY
            and not video.held
            and any(clip.video is video and frame in clip.frames for clip in clips)
            else Level.NONE
            for frame, level in levels[shot.id].items()
        }
        for video in videos
        for shot in video.shots
    }
