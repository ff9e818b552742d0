"""The users, concepts and videos of the library, as rules may name them."""

import math
from functools import cache

from sqlalchemy import Connection

from acl.names import composed
from acl.policy import Policy
from acl.rule_text import NamedVideo, Names
from acl.users import list_users
from catalog.errors import InvalidInput, unknown_name
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from service.store.videos import load_videos


def rule_names(connection: Connection, current: Policy, hierarchy: Hierarchy) -> Names:
    @cache
    def known_videos() -> dict[str, list[NamedVideo]]:
        """By name and by id. A deleted video is still known to the rules that name it."""
        videos = load_videos(connection)
        deleted = current.named_videos - videos.keys()
        known = {format_id(video): [NamedVideo(video, math.inf)] for video in deleted}
        for video in videos.values():
            for key in {video.name, format_id(video.id)}:
                known.setdefault(key, []).append(NamedVideo(video.id, video.facts.duration))
        return known

    def find_video(text: str) -> NamedVideo:
        found = known_videos().get(composed(text))
        if not found:
            raise InvalidInput(unknown_name("video", text, known_videos()))
        if len(found) > 1:
            ids = ", ".join(format_id(video.id) for video in sorted(found)[:10])
            raise InvalidInput(f'"{text}" could be any of several videos. Use an id: {ids}')
        return found[0]

    return Names(hierarchy, {user.name for user in list_users(connection)}, find_video)
