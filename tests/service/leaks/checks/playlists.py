from contextlib import contextmanager
from functools import partial, wraps

import pytest

from catalog.ids import format_id
from catalog.vocabulary import Level, Span
from service.store.playlists import Playlist, StoredClip, delete_playlist, save_playlist
from tests.service.leaks.checks.media import open_frames
from tests.support.leaks import checks
from tests.support.planted_videos import FRAMES, RATE
from tests.support.reference_sharing import PlainClip, seen_clips, sees_playlist
from tests.support.wire import outcome


def for_every_third_user(check):
    """It writes to the database, so it is dearer than most, but far from `costly`."""

    @wraps(check)
    def run(probe):
        if probe.random.randrange(3) == 0:
            check(probe)

    return run


def any_clip(probe):
    video, (first, stop) = probe.any_video(), sorted(probe.random.sample(range(FRAMES + 1), 2))
    return PlainClip(video, range(first, stop), f"note {probe.random.random()}")


def frames_of(clip):
    return [n for s in clip.spans for n in range(round(s.start * RATE), round(s.end * RATE))]


def told_clips(clips):
    return [(clip.video_id, frames_of(clip), clip.note) for clip in clips]


@contextmanager
def planted_playlist(probe, owner):
    """With any clips, whether or not its owner may play them now."""
    random, names = probe.random, [role.name for role in probe.world.policy.roles]
    clips = [any_clip(probe) for _ in range(random.randint(0, 4))]
    roles = random.sample(names, random.randint(0, len(names)))
    plain = Playlist(random.getrandbits(63), owner, "A title", roles, clips)
    stored = [
        StoredClip(
            random.getrandbits(63),
            int(clip.video.id, 16),
            Span(clip.asked["start"], clip.asked["end"]),
            clip.note,
        )
        for clip in clips
    ]
    with probe.world.library.engine.begin() as connection:
        save_playlist(connection, plain._replace(clips=stored))
    try:
        yield plain
    finally:
        with probe.world.library.engine.begin() as connection:
            delete_playlist(connection, plain.id)


@checks("Playlists.GetPlaylist", "Playlists.ListPlaylists")
@for_every_third_user
def a_playlist_is_the_playable_frames_of_its_clips(probe):
    user, playable = probe.user, partial(open_frames, probe, level=Level.PLAY)
    with planted_playlist(probe, probe.random.choice([user.name, "root", "root"])) as planted:
        listed = probe.call("Playlists.ListPlaylists", everyones=user.is_admin).playlists
        if not sees_playlist(probe.world.policy, planted, user, playable):
            assert not listed
            for name in ("GetPlaylist", "EditPlaylist", "DeletePlaylist"):
                probe.assert_absent(
                    lambda text, name=name: probe.call(f"Playlists.{name}", playlist=text),
                    format_id(planted.id),
                )
            return
        playlist = probe.call("Playlists.GetPlaylist", playlist=format_id(planted.id)).playlist

    seen = seen_clips(planted, user, playable, probe.masks)
    assert told_clips(playlist.clips) == seen
    assert playlist.clip_count == len(seen)
    assert playlist.duration == pytest.approx(sum(len(frames) for _, frames, _ in seen) / RATE)
    playlist.ClearField("clips")
    assert list(listed) == [playlist]


@checks(
    "Playlists.CreatePlaylist", "Playlists.EditPlaylist", "Playlists.DeletePlaylist", varies=True
)
@for_every_third_user
def only_playable_time_can_be_added_to_a_playlist(probe):
    clip = any_clip(probe)

    def create(video):
        new = {"clip": clip.asked | {"video": video}}
        return probe.call("Playlists.CreatePlaylist", title="Mine", clips=[new]).playlist

    frames = clip.among(open_frames(probe, clip.video, Level.PLAY))
    if not frames and probe.level(clip.video) >= Level.PLAY:
        assert outcome(create, clip.video.id) == "INVALID_ARGUMENT"
    elif made := probe.ask_about(clip.video, Level.PLAY, create):
        change = {"clip_id": made.clips[0].clip_id, "start": 0, "end": FRAMES / RATE}
        widened = probe.call("Playlists.EditPlaylist", playlist="Mine", change=[change]).playlist
        probe.call("Playlists.DeletePlaylist", playlist="Mine")
        assert frames_of(made.clips[0]) == frames
        assert frames_of(widened.clips[0]) == open_frames(probe, clip.video, Level.PLAY)
