from collections import Counter

import pytest

from catalog.vocabulary import Level
from tests.support.leaks import checks
from tests.support.reference_acl import is_under
from tests.support.wire import outcome


@checks("Library.Browse")
def counts_and_representatives_are_of_permitted_shots(probe):
    subjects = [concept for concept in probe.hierarchy.concepts if not concept.is_tag]
    path = probe.random.choice(["", probe.random.choice(subjects).path])
    here = [shot for shot in probe.shots() if not path or is_under(shot.concept, path)]
    children = [concept.path for concept in subjects if concept.parent_path == path]

    reply = probe.call("Library.Browse", concept=path, representatives=2)

    assert reply.node.shots == len(here)
    assert {node.concept: node.shots for node in reply.children} == Counter(
        child for child in children for shot in here if is_under(shot.concept, child)
    )
    assert {node.event: node.shots for node in reply.scene_nodes} == Counter(s.event for s in here)
    assert {n.concept: n.shots for n in reply.tags} == Counter(t for s in here for t in s.tags)
    for node in (reply.node, *reply.children, *reply.scene_nodes, *reply.tags):
        shown = {shot.shot_id for shot in node.representatives}
        assert len(shown & {shot.id for shot in here}) == min(2, node.shots)


@checks("Library.ListVideos")
def only_videos_with_a_permitted_shot_are_listed(probe):
    listed, token = [], None
    while token != "":
        page = probe.call("Library.ListVideos", page_size=4, page_token=token)
        listed, token = [*listed, *page.videos], page.next_page_token

    assert [(video.name, video.video_id, video.shots) for video in listed] == sorted(
        (video.name, video.id, len(probe.shots(video=video)))
        for video in probe.videos
        if probe.level(video)
    )


@checks("Library.GetShot")
def a_shot_needs_find(probe):
    shot = probe.any_shot()
    reply = probe.ask_about(shot, Level.FIND, lambda s: probe.call("Library.GetShot", shot_id=s))

    assert reply is None or reply.shot.level == probe.level(shot).name.lower()


@checks("Library.GetShots")
def hidden_shots_are_left_out_of_a_list(probe):
    asked = probe.random.sample(probe.all_shots, 5)

    reply = probe.call("Library.GetShots", shot_ids=["?", *(shot.id for shot in asked)])

    assert [shot.shot_id for shot in reply.shots] == [s.id for s in asked if probe.level(s)]


@checks("Library.ListVideos")
def a_hidden_video_is_not_found_by_its_name_or_id(probe):
    video = probe.any_video()

    for part in (video.name.upper(), video.id):
        page = probe.call("Library.ListVideos", containing=part)
        assert (video.id in {v.video_id for v in page.videos}) == bool(probe.level(video))
        assert page.total == len(page.videos)


@checks("Library.GetVideo")
def an_outline_is_worked_out_over_permitted_shots(probe):
    video = probe.any_video()
    reply = probe.ask_about(video, Level.FIND, lambda v: probe.call("Library.GetVideo", video=v))
    if reply is None:
        return
    outline, shots = reply.outline, probe.shots(video=video)

    assert [shot.shot_id for shot in outline.shots] == [shot.id for shot in shots]
    for parts in (outline.groups, outline.scenes):
        assert [row for part in parts for row in part.shots] == list(range(len(shots)))
        for part in parts:
            assert (part.start, part.end) == (shots[part.shots[0]].start, shots[part.shots[-1]].end)
    lengths = [shot.end - shot.start for shot in shots]
    for skim in outline.skims:
        share = sum(lengths[row] for row in skim.shots) / sum(lengths)
        assert skim.frame_compression_ratio == pytest.approx(share)
    turns = [() if probe.is_muted(shot) else shot.cues.turns for shot in shots]
    assert [bool(shot.speakers) for shot in outline.shots] == list(map(bool, turns))
    heard = {turn.speaker for own in turns for turn in own}
    assert {n for shot in outline.shots for n in shot.speakers} == set(range(1, len(heard) + 1))


@checks("Library.Search")
def a_hidden_video_neither_has_a_name_nor_makes_one_ambiguous(probe):
    name = probe.any_video().name
    named = [video for video in probe.videos if video.name == name and probe.level(video)]

    def ask(text):
        return probe.call("Library.Search", video=text, k=1)

    if not named:
        probe.assert_absent(ask, name)
    elif len(named) == 1:
        assert ask(name).hits[0].video_id == named[0].id
    else:
        assert outcome(ask, name) == "INVALID_ARGUMENT"
