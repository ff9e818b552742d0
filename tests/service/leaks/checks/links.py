import re
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

from acl.policy import Principal
from catalog.vocabulary import Level
from service.api.http.app import http_app
from service.store.links import ShareLink, add_link
from tests.service.leaks.checks import media, web, words
from tests.service.leaks.checks.media import open_frames
from tests.service.leaks.checks.playlists import any_clip, frames_of, planted_playlist, told_clips
from tests.support.leaks import CHECKS, Probe, checks
from tests.support.reference_sharing import link_levels, may_link, seen_clips
from tests.support.wire import METHODS, outcome

PLAYING = {
    "Library.GetPlayback",
    "watch.captions",
    *(f"media.{route}" for route in ("master_playlist", "playlist", "poster", "segment")),
}


@contextmanager
def holder_of_a_link(probe):
    """To a playlist of the user's, who may since have lost any right. Nobody, if it is dead."""
    world, user, now = probe.world, probe.user, datetime.now(UTC)
    with planted_playlist(probe, user.name) as playlist:
        secret = f"sl_{probe.random.getrandbits(256):x}"
        link = ShareLink(playlist.id, user.name, "", playlist.id, now, now + timedelta(1))
        with world.library.engine.begin() as connection:
            add_link(connection, link, secret)
        levels = link_levels(playlist.clips, probe.videos, probe.frame_levels)
        holder = Probe(world, Principal("", frozenset()), levels, {}, probe.random, over_http=True)
        holder.transcript = probe.transcript
        seen = seen_clips(playlist, user, partial(open_frames, holder, level=Level.PLAY))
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
def a_link_is_what_its_maker_may_play_of_its_clips(probe):
    with holder_of_a_link(probe) as holder:
        for video in holder.videos if holder else ():
            if frames := open_frames(holder, video, Level.PLAY):
                reply = holder.call("Library.GetPlayback", clip={"video": video.id})
                assert frames_of(reply) == frames
            else:
                assert outcome(holder.call, "Library.GetPlayback", clip={"video": video.id}) != "OK"


@checks("Links.OpenLink", costly=True, public=True)
def a_holder_gets_the_links_frames_and_words_and_nothing_else(probe):
    with holder_of_a_link(probe) as holder:
        if holder:
            holder.videos = [v for v in probe.videos if open_frames(holder, v, Level.PLAY)][:1] * 2
            media.a_stream_decodes_to_the_permitted_frames(holder)
            web.a_poster_is_a_permitted_frame(holder)
            captions_are_the_lines_in_playable_time(holder)
            _refuses_all_else(holder)


def _refuses_all_else(holder):
    wire, public = holder.world.wire, {s for one in CHECKS if one.public for s in one.subjects}
    told = {
        (rule.endpoint, verb): outcome(
            wire.fetch, holder.headers, re.sub("<.*?>", "0", rule.rule), verb
        )
        for rule in http_app(holder.world.library).url_map.iter_rules()
        for verb in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint not in PLAYING | public | METHODS.keys()
    } | {
        (name, send.__name__): outcome(send, holder.headers, name)
        for name in METHODS.keys() - PLAYING - public
        for send in wire.ways_to(name)
    }
    assert not {asked: status for asked, status in told.items() if status != "UNAUTHENTICATED"}


@checks(
    *(f"Links.{n}" for n in ("CreateLink", "ListLinks", "RevokeLink", "GetLinkOptions")),
    varies=True,
)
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
    else:  # it is held, or its frames all show a neighbour too
        assert told == "FAILED_PRECONDITION"


@checks("watch.captions")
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
