"""shotbase.v1.Playlists"""

from collections.abc import Iterable

from catalog.ids import format_id
from service.api.caller import Caller
from service.api.handlers.messages import clip_of, optional, page_size
from service.use_cases.sharing import playlists
from service.use_cases.sharing.playlists import ClipChange, PlaylistEdit, SeenPlaylist
from service.use_cases.sharing.sharer import SeenClip, Sharer
from service.use_cases.viewing.playback import Clip
from shotbase.v1 import playlists_pb2 as pb


def create_playlist(caller: Caller, request: pb.CreatePlaylistRequest) -> pb.CreatePlaylistResponse:
    edit = PlaylistEdit(request.title, request.roles, _added(request.clips))
    made = playlists.create_playlist(caller.library.engine, sharer_of(caller), caller.actor, edit)
    return pb.CreatePlaylistResponse(playlist=_message(made))


def list_playlists(caller: Caller, request: pb.ListPlaylistsRequest) -> pb.ListPlaylistsResponse:
    page = page_size(request.page_size), request.page_token
    found, token = playlists.list_playlists(
        caller.library.engine, sharer_of(caller), *page, everyones=request.everyones
    )
    return pb.ListPlaylistsResponse(playlists=map(_summary, found), next_page_token=token)


def get_playlist(caller: Caller, request: pb.GetPlaylistRequest) -> pb.GetPlaylistResponse:
    user = sharer_of(caller)
    found = playlists.get_playlist(caller.library.engine, user, request.playlist)
    return pb.GetPlaylistResponse(playlist=_message(found), possible_roles=user.reachable_roles)


def edit_playlist(caller: Caller, request: pb.EditPlaylistRequest) -> pb.EditPlaylistResponse:
    changes = [
        ClipChange(one.clip_id, *(optional(one, field) for field in ("start", "end", "note")))
        for one in request.change
    ]
    roles = request.roles.names if request.HasField("roles") else None
    clips = _added(request.add), changes, request.remove, request.order
    edit = PlaylistEdit(optional(request, "title"), roles, *clips)
    engine, user = caller.library.engine, sharer_of(caller)
    edited = playlists.edit_playlist(engine, user, caller.actor, request.playlist, edit)
    return pb.EditPlaylistResponse(playlist=_message(edited))


def delete_playlist(caller: Caller, request: pb.DeletePlaylistRequest) -> pb.DeletePlaylistResponse:
    engine, user = caller.library.engine, sharer_of(caller)
    playlists.delete_playlist(engine, user, caller.actor, request.playlist)
    return pb.DeletePlaylistResponse()


def sharer_of(caller: Caller) -> Sharer:
    scope, library = caller.scope, caller.library
    return Sharer(caller.principal, library.live.at(library.revision.read()).state.policy, scope)


def clip_message(clip: SeenClip) -> pb.PlaylistClip:
    return pb.PlaylistClip(
        clip_id=format_id(clip.id),
        video_id=format_id(clip.video.id),
        video=clip.video.name,
        title=clip.video.metadata.title,
        start=clip.spans[0].start,
        end=clip.spans[-1].end,
        spans=[span._asdict() for span in clip.spans],
        note=clip.note,
    )


def _added(clips: Iterable[pb.NewClip]) -> list[tuple[Clip, str]]:
    return [(clip_of(new.clip), new.note) for new in clips]


def _summary(playlist: SeenPlaylist) -> pb.Playlist:
    return pb.Playlist(
        playlist_id=format_id(playlist.id),
        title=playlist.title,
        owner=playlist.owner,
        roles=playlist.roles,
        clip_count=len(playlist.clips),
        duration=sum(clip.duration for clip in playlist.clips),
    )


def _message(playlist: SeenPlaylist) -> pb.Playlist:
    message = _summary(playlist)
    message.clips.extend(map(clip_message, playlist.clips))
    return message
