"""What comes with a file, and is stored together with its video."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection

from acl.audit import entry, record
from acl.authority import authority_of
from acl.policy import Principal
from acl.policy_store import load_policy
from acl.users import OWNER, find_account
from catalog.collection_tree import forwarded, path_key
from catalog.errors import InvalidInput, NotFound, Refused
from catalog.ids import format_id
from catalog.videos import Changes, Video
from catalog.words import Origin, Track
from indexer.words.lines import plain
from indexer.words.sidecars import language_in
from indexer.words.subtitles import parse_subtitles
from service.store import videos, words
from service.store.collections import former_paths
from service.store.videos import KnownVideo
from service.use_cases.mining.placing import place_video

_LONGEST_NAME = 255


@dataclass(frozen=True, slots=True)
class Delivery:
    metadata: Changes = field(default_factory=dict)
    subtitles: Sequence[Track] = ()
    manager: str | None = None  # who sent it, unless an administrator did
    folder: str | None = None  # the collection that its watched folder names

    @property
    def sender(self) -> str:
        return self.manager or OWNER.name

    @property
    def collection(self) -> str | None:
        return str(self.metadata["collection"]) if "collection" in self.metadata else None


def added_track(name: str, content: bytes, video_name: str) -> Track:
    name = track_name(name)
    return Track(Origin.ADDED, name, parse_subtitles(content, name), language_in(name, video_name))


def track_name(name: str) -> str:
    if not 0 < len(name) <= _LONGEST_NAME or not (tidy := " ".join(plain(name).split())):
        raise InvalidInput(f"subtitles need a name of 1 to {_LONGEST_NAME} characters")
    return tidy


def repeated_by_manager(connection: Connection, delivery: Delivery, video_id: int) -> Video | None:
    """The video, if a manager sent what their collection has. Refuses what is not theirs."""
    if delivery.manager is None:
        return None
    path = forwarded(delivery.collection or "", former_paths(connection))
    policy, sender = load_policy(connection).policy, _sender(connection, delivery.manager)
    if not authority_of(policy, sender, datetime.now(UTC)).covers(path):
        raise Refused(f'{sender.name} no longer manages "{path}"')
    known = videos.lock_known_video(connection, video_id)
    is_new = known is None and not videos.was_deleted(connection, video_id)
    if not is_new and (known is None or path_key(known.collection) != path_key(path)):
        raise Refused(
            f'it waits for an administrator: {sender.name} sent it for "{path}", '
            "and the library knows this content from elsewhere"
        )
    return videos.find_video(connection, video_id)


def deliver(
    connection: Connection, video: KnownVideo, delivery: Delivery, *, was_deleted: bool
) -> None:
    """A deleted video keeps its collection only to be judged by that collection's denies."""
    video_id = format_id(video.id)
    if details := {key: value for key, value in delivery.metadata.items() if key != "collection"}:
        videos.update_video(connection, video.id, **details)
        record(connection, entry(delivery.sender, "video.metadata", video=video_id, **details))
    if delivery.collection is not None or was_deleted:
        place_video(connection, video, delivery.collection or "", delivery.sender)
    for track in delivery.subtitles:
        words.delete_tracks(connection, video.id, Origin.ADDED, name=track.name)
        words.add_track(connection, video.id, track)
        record(connection, entry(delivery.sender, "subtitles.add", video=video_id, name=track.name))


def _sender(connection: Connection, name: str) -> Principal:
    try:
        account = find_account(connection, name)
    except NotFound:
        raise Refused(f"{name}, who sent it, has been removed") from None
    if account.state != "active":
        raise Refused(f"the account of {name}, who sent it, is {account.state}")
    return account.principal
