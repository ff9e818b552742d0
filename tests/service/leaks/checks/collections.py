from collections import Counter
from functools import partial

from catalog.vocabulary import Level
from tests.support.access_cases import COLLECTIONS, USERS
from tests.support.leaks import checks
from tests.support.reference_acl import is_in
from tests.support.wire import outcome

_CHANGES = {
    "Curation.HoldVideo": lambda video: {"video": video},
    "Curation.ReleaseVideo": lambda video: {"video": video},
    "Curation.DeleteVideo": lambda video: {"video": video},
    "Curation.ListPins": lambda video: {"video": video},
    "Curation.AddPin": lambda video: {"pin": {"video": video, "event": "dialog"}},
    "Metadata.SetMetadata": lambda video: {"video": video, "title": "Mine"},
    "Editor.EditLines": lambda video: {"video": video, "track": "added"},
    "Editor.ReplaceTerm": lambda video: {"video": video, "term": "a", "replacement": "b"},
    "Editor.RemoveTrack": lambda video: {"video": video, "track": "added"},
    "Editor.RestoreTrack": lambda video: {"video": video, "track": "speech"},
    "Editor.EditChapter": lambda video: {"video": video, "after": {"title": "Mine"}},
    "Editor.ResetChapters": lambda video: {"video": video},
    "Words.AddSubtitles": lambda video: {"video": video, "name": "a.srt"},
    "Words.RemoveSubtitles": lambda video: {"video": video, "name": "a.srt"},
}


def _is_whole(probe, shot):
    levels, masks = probe.frame_levels[shot.id], probe.frame_masks[shot.id]
    return all(levels.values()) and not any(masks.values())


@checks("Collections.ListCollections")
def collections_are_those_of_permitted_videos_and_those_managed(probe):
    shown = [video.collection for video in probe.videos if probe.level(video)]

    listed = probe.call("Collections.ListCollections").collections

    assert {c.path.lower(): c.videos for c in listed if c.videos} == Counter(
        path.lower() for path in COLLECTIONS for own in shown if is_in(own, path)
    )
    for collection in listed:
        assert collection.managed == probe.manages(collection.path)
        below = [other for other in listed if is_in(other.path, collection.path)]
        assert collection.videos or any(other.managed for other in below)


@checks("Library.Search", "Library.ListVideos")
def a_collection_filters_with_those_below_it(probe):
    path = probe.random.choice(COLLECTIONS)

    hits = probe.call("Library.Search", collection=path.upper(), k=1000).hits
    listed = probe.call("Library.ListVideos", collection=path).videos

    assert {video.video_id for video in listed} == {hit.video_id for hit in hits}
    assert {hit.shot_id for hit in hits} == {
        shot.id
        for video in probe.videos
        if is_in(video.collection, path)
        for shot in probe.shots(video=video)
    }


@checks()
def a_user_changes_no_video_that_is_hidden_or_another_collections(probe):
    video, (name, fields) = probe.any_video(), probe.random.choice(list(_CHANGES.items()))

    def ask(text):
        return probe.call(name, **fields(text))

    if probe.manages_any and not probe.level(video):
        probe.assert_absent(ask, video.id)
    elif not probe.manages(video.collection):
        assert outcome(ask, video.id) == "PERMISSION_DENIED"


@checks("Admin.GetPolicy")
def a_manager_reads_only_rules_on_their_collections(probe):
    ask = partial(probe.call, "Admin.GetPolicy")
    if not probe.manages_any:
        assert outcome(ask) == "PERMISSION_DENIED"
    elif not probe.user.is_admin:
        own = [r for r in probe.world.policy.rules if r.manager == probe.user.name]
        written = {f"{rule.target.video:016x}" for rule in own if rule.target.video}
        with probe.knowing(written):
            policy = ask()
        assert not any(role.groups for role in policy.roles)
        for rule in policy.rules:
            assert probe.manages(getattr(rule, rule.WhichOneof("effect")).collection)


@checks("Admin.AddRule")
def a_managers_dry_run_counts_only_whole_shots_that_they_see(probe):
    path = probe.random.choice([*filter(probe.manages, COLLECTIONS)] or COLLECTIONS)
    rule = {"deny": {"collection": path}, "users": [probe.user.name]}
    ask = partial(probe.call, "Admin.AddRule", rule=rule, dry_run=True)
    shots = [s for s in probe.all_shots if is_in(s.collection, path) and _is_whole(probe, s)]
    if not probe.manages_any:
        assert outcome(ask) == "PERMISSION_DENIED"
    elif shots and not probe.user.is_admin:
        lost = {impact.user: impact.lost.find for impact in ask().impacts}
        assert lost == {probe.user.name: len(shots)}


@checks("Admin.Explain")
def a_manager_has_only_their_whole_shots_explained(probe):
    theirs = [s for s in probe.all_shots if probe.manages(s.collection) and _is_whole(probe, s)]
    shot = probe.random.choice(probe.random.choice([theirs, []]) or probe.all_shots)
    user = probe.random.choice(USERS)

    def ask(shot_id):
        return probe.call("Admin.Explain", shot_id=shot_id, user=user)

    if probe.manages_any and probe.level(shot) == Level.NONE:
        probe.assert_absent(ask, shot.id)
    else:
        assert outcome(ask, shot.id) == ("OK" if shot in theirs else "PERMISSION_DENIED")
