from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain, repeat

import pytest
from sqlalchemy import update

from acl.policy import Principal
from acl.revocation import BY_RESTORE
from catalog.ids import format_id
from catalog.schema.sharing import share_links
from catalog.vocabulary import Level
from service.store.links import ShareLink, add_link
from tests.service.leaks.checks import media, web, words
from tests.service.leaks.checks.media import open_frames
from tests.service.leaks.checks.playlists import (
    any_clip,
    for_every_third_user,
    frames_of,
    planted_playlist,
    told_clips,
)
from tests.support.leaks import Probe, checks
from tests.support.reference_sharing import as_for_an_admins_link, link_levels, may_link, seen_clips
from tests.support.wire import outcome


@contextmanager
def holder_of_a_link(probe):
    """To a playlist of the user's, who may since have lost any right. Nobody, if it is dead."""
    world, user, now = probe.world, probe.user, datetime.now(UTC)
    with planted_playlist(probe, user.name) as playlist:
        secret = f"sl_{probe.random.getrandbits(256):x}"
        is_unrestricted = user.is_admin and probe.random.random() < 0.3
        link = ShareLink(
            playlist.id, user.name, "", playlist.id, now, now + timedelta(1), None, is_unrestricted
        )
        with world.library.engine.begin() as connection:
            add_link(connection, link, secret)
        policy, behind = world.policy, user
        if user.is_admin and not is_unrestricted:
            policy, behind = as_for_an_admins_link(policy)
        levels, masks = world.by_reference(policy, behind)
        nobody, own = Principal("", frozenset()), link_levels(playlist.clips, probe.videos, levels)
        maker = Probe(world, behind, levels, masks, {}, probe.random, over_http=True)
        holder = Probe(world, nobody, own, masks, {}, probe.random, over_http=True)
        holder.transcript = probe.transcript
        playable, shown = (partial(open_frames, one, level=Level.PLAY) for one in (maker, holder))
        seen = seen_clips(playlist, nobody, playable, maker.masks, shown)
        if seen and may_link(world.policy, user):
            opened = holder.call("Links.OpenLink", secret=secret)
            assert told_clips(opened.clips) == seen
            assert not any(clip.video for clip in opened.clips)
            holder.headers["authorization"] = opened.authorization
            yield holder
        else:
            holder.assert_absent(lambda text: holder.call("Links.OpenLink", secret=text), secret)
            yield None


@checks("Links.OpenLink", public=True)
@for_every_third_user
def a_link_is_what_its_maker_may_play_of_its_clips(probe):
    with holder_of_a_link(probe) as holder:
        for video in holder.videos if holder else ():
            if frames := open_frames(holder, video, Level.PLAY):
                reply = holder.call("Library.GetPlayback", clip={"video": video.id})
                assert frames_of(reply) == frames
            else:
                assert outcome(holder.call, "Library.GetPlayback", clip={"video": video.id}) != "OK"


@checks("Links.OpenLink", costly=True, public=True, varies=True)
def a_holder_gets_the_links_frames_and_words(probe):
    """Of the user's link or else, so that there is a live one, of an admin's."""
    root = Principal("root", frozenset({"admin"}))
    levels, masks = probe.world.by_reference(probe.world.policy, root)
    admin = Probe(probe.world, root, levels, masks, probe.world.root, probe.random, over_http=True)
    for maker in chain([probe] * 3, repeat(admin, 50)):
        with holder_of_a_link(maker) as holder:
            if holder:
                shown = next(v for v in probe.videos if open_frames(holder, v, Level.PLAY))
                closed = (v for v in probe.videos if not holder.level(v))
                holder.videos = [shown, next(closed, shown)]
                media.a_stream_decodes_to_the_permitted_frames(holder)
                for _ in range(3):
                    web.a_poster_is_a_permitted_frame(holder)
                    captions_are_the_lines_in_playable_time(holder)
                return
    pytest.fail("no link was live")


@checks("Links.ResumeLinks")
@for_every_third_user
def only_its_maker_or_an_admin_resumes_a_link(probe):
    now, engine = datetime.now(UTC), probe.world.library.engine
    with planted_playlist(probe, "root") as playlist:
        with engine.begin() as connection:
            link = ShareLink(playlist.id, "root", "", playlist.id, now, now + timedelta(1))
            add_link(connection, link, "sl_suspended")
            suspension = update(share_links).values(suspended_by=BY_RESTORE)
            connection.execute(suspension.filter_by(id=link.id))
        if not probe.user.is_admin:
            probe.assert_absent(
                lambda text: probe.call("Links.ResumeLinks", link_id=text), format_id(link.id)
            )
        assert probe.call("Links.ResumeLinks", all=True).count == probe.user.is_admin


@checks(
    *(f"Links.{n}" for n in ("CreateLink", "ListLinks", "RevokeLink", "GetLinkOptions")),
    varies=True,
)
@for_every_third_user
def a_link_needs_the_right_and_playable_time(probe):
    clip, has_right = any_clip(probe), may_link(probe.world.policy, probe.user)

    def create(video):
        return probe.call("Links.CreateLink", clip=clip.asked | {"video": video}).link

    assert probe.call("Links.GetLinkOptions").may_link == has_right
    frames = clip.among(open_frames(probe, clip.video, Level.PLAY))
    if not has_right:
        assert outcome(create, clip.video.id) == "PERMISSION_DENIED"
    elif probe.level(clip.video) < Level.PLAY:
        probe.ask_about(clip.video, Level.PLAY, create)
    elif not frames:
        assert outcome(create, clip.video.id) == "INVALID_ARGUMENT"
    elif (told := outcome(create, clip.video.id)) == "OK":
        [link] = probe.call("Links.ListLinks").links
        probe.call("Links.RevokeLink", link_id=link.link_id)
        assert frames_of(link.clip) == frames
    else:  # it is held, its frames all show a neighbour too, or it is an admin's and all denied
        assert told == "FAILED_PRECONDITION"


@checks("media.captions", costly=True)
def captions_are_the_lines_in_playable_time(probe):
    video = probe.any_video()
    text = probe.ask_about(
        video, Level.PLAY, lambda v: probe.fetch(f"/media/videos/{v}/captions.vtt")
    )

    assert not text or words.WORD.findall(text.decode()) == words.permitted_words(
        probe, video, Level.PLAY
    )


@checks("watch.page", costly=True, public=True)
def the_page_of_links_is_the_same_for_everyone(probe):
    assert probe.fetch("/watch") == probe.world.wire.fetch({}, "/watch")
