"""Each kind of work has its own threads and its own bounded queue, so none can starve another."""

from typing import NamedTuple

from catalog.errors import LimitExceeded

GRACE_SECONDS = 5  # for the requests that are running when a server stops


class Lane(NamedTuple):
    name: str
    running: int
    waiting: int

    def overload(self) -> LimitExceeded:
        return LimitExceeded(f"the server is busy with {self.name}; try again shortly")


READS = Lane("searches", 16, 64)
# Python runs one thread at a time, so more batches at once would only slow all else down.
BATCHES = Lane("batches of searches", 2, 46)
SEARCH_STREAMS = Lane("streams of searches", 8, 0)  # only on the gRPC port
MEDIA = Lane("pictures", 8, 96)  # a page asks for many thumbnails at once
PLAYBACK = Lane("playback", 48, 112)  # most places are for segments that wait for an encoder
TRANSFERS = Lane("exports and uploads", 6, 6)
CHANGES = Lane("administration", 8, 16)
SHARING = Lane("changes to playlists and links", 2, 14)  # they are made one at a time
STREAMS = Lane("streams of changes", 32, 0)  # each keeps its thread, and mostly sleeps
ANONYMOUS = Lane("logins and other anonymous requests", 8, 40)

LANES = (READS, BATCHES, MEDIA, PLAYBACK, TRANSFERS, CHANGES, SHARING, STREAMS, ANONYMOUS)

# By call or route, or else by service or group of routes.
_LANE_OF = {
    "Auth.Login": ANONYMOUS,
    "Auth.ChangePassword": CHANGES,
    "Library.SearchBatch": BATCHES,
    "Library.SearchStream": SEARCH_STREAMS,
    "Library.GetThumbnail": MEDIA,
    "Library.Export": TRANSFERS,
    "Collections.ListCollections": READS,
    **dict.fromkeys(("Jobs.Upload", "Jobs.ContinueUpload", "Jobs.CancelUpload"), TRANSFERS),
    "session.sign_in": ANONYMOUS,
    "session.leave_for_provider": ANONYMOUS,
    "session.return_from_provider": ANONYMOUS,
    **dict.fromkeys(("Auth", "Library", "Threads", "Words", "session"), READS),
    **dict.fromkeys(("Playlists.GetPlaylist", "Playlists.ListPlaylists"), READS),
    **dict.fromkeys(("Links.GetLinkOptions", "Links.ListLinks", "media.captions"), READS),
    **dict.fromkeys(("Links.OpenLink", "watch.page"), ANONYMOUS),
    **dict.fromkeys(("Playlists", "Links"), SHARING),
    **dict.fromkeys(("media.master_playlist", "media.playlist", "media.segment"), PLAYBACK),
    "Changes": STREAMS,
    "media": MEDIA,
    "download": TRANSFERS,
    "upload": TRANSFERS,
    "page": ANONYMOUS,
}


def lane_of(name: str) -> Lane:
    """Of a call, such as `Library.Search`, or a route, such as `media.segment`."""
    return _LANE_OF.get(name) or _LANE_OF.get(name.partition(".")[0], CHANGES)
