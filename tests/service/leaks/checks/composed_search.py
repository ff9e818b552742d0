from collections import Counter

from catalog.vocabulary import Level
from tests.support.leaks import checks
from tests.support.reference_acl import is_under


@checks("Library.Search")
def negation_counts_and_groups_cover_only_permitted_shots(probe):
    path = probe.random.choice(probe.hierarchy.concepts).path

    reply = probe.call("Library.Search", concept=f"not {path}", group_by="video", counts=True)

    shots = [s for s in probe.shots() if not is_under(s.concept, path) and path not in s.tags]
    groups = zip(reply.hits, reply.matches, strict=True)
    sizes = {int(hit.video_id, 16): match.group_size for hit, match in groups}
    assert sizes == Counter(shot.video for shot in shots)
    assert dict(reply.counts.events) == Counter(shot.event for shot in shots)
    assert dict(reply.counts.tags) == Counter(tag for shot in shots for tag in shot.tags)
    alone = probe.call("Library.Search", concept=f"not {path}", only_counts=True)
    assert alone.counts == reply.counts


@checks("Library.Search")
def a_hidden_shot_is_no_step_of_a_sequence(probe):
    every = {"min_duration": 0}

    reply = probe.call("Library.Search", **every, k=100, then={"within": 0, "search": every})

    starts = {(shot.video, shot.start) for shot in probe.shots()}
    followed = {shot.id for shot in probe.shots() if (shot.video, shot.end) in starts}
    assert {hit.shot_id for hit in reply.hits} == followed


@checks("Library.Search")
def a_hidden_shot_is_no_mark(probe):
    field = probe.random.choice(["right", "wrong", "shot_ids"])

    def search(shot_id):
        return probe.call("Library.Search", min_duration=0, counts=True, **{field: [shot_id]})

    reply = probe.ask_about(probe.any_shot(), Level.FIND, search)

    assert reply is None or reply.counts.shots == len(probe.shots()) - (field == "wrong")


@checks("Library.Search")
def a_title_matches_only_permitted_shots(probe):
    reply = probe.call("Library.Search", text="video", fields=["title"], k=100)

    assert {hit.shot_id for hit in reply.hits} == {shot.id for shot in probe.shots()}


@checks("Library.Search", costly=True)
def a_fused_ranking_holds_only_permitted_shots(probe):
    text = probe.random.choice(probe.hierarchy.concepts).path

    reply = probe.call("Library.Search", text=text, loose=True, k=100)

    assert {hit.shot_id for hit in reply.hits} == {shot.id for shot in probe.shots()}


@checks("Library.Search", costly=True)
def a_clip_is_found_only_in_what_may_be_played(probe):
    reply = probe.call("Library.Search", clip=probe.any_video().content)

    assert {hit.shot_id for hit in reply.hits} <= {shot.id for shot in probe.shots(Level.PLAY)}
