from catalog.vocabulary import Level
from tests.support.leaks import checks


def _ids(shots):
    return [shot.shot_id for shot in shots]


def _in_time_order(probe):
    videos = sorted(probe.videos, key=lambda video: (video.name, video.id))
    return [shot.id for video in videos for shot in probe.shots(video=video)]


@checks("Threads.GetNeighbourhood")
def a_neighbourhood_closes_up_around_hidden_shots(probe):
    shot, kind = probe.any_shot(), probe.random.choice(["semantic", "visual", "words"])
    reply = probe.ask_about(
        shot, Level.FIND, lambda s: probe.call("Threads.GetNeighbourhood", shot_id=s, kind=kind)
    )
    if reply is None:
        return
    permitted = _in_time_order(probe)
    index = permitted.index(shot.id)

    assert _ids(c.shot for c in reply.columns) == permitted[max(index - 4, 0) : index + 5]
    assert reply.columns[reply.centre].shot.shot_id == shot.id
    assert {s for c in reply.columns for s in _ids([*c.before, *c.after])} <= set(permitted)


@checks("Threads.GetThread")
def a_thread_holds_and_counts_only_permitted_shots(probe):
    shot, kind = probe.any_shot(), probe.random.choice(["semantic", "visual", "words", "time"])
    reply = probe.ask_about(
        shot,
        Level.FIND,
        lambda s: probe.call("Threads.GetThread", shot_id=s, kind=kind, reach=1000),
    )
    if reply is None:
        return
    shown, level = _ids(reply.shots), Level.PREVIEW if kind == "words" else Level.FIND

    assert set(shown) <= {shot.id for shot in probe.shots(level)}
    assert (reply.offset, reply.length) == (0, len(set(shown)))
    is_described = any(seen.vector.any() for seen in probe.shots() if seen.id == shot.id)
    may_have_none = kind == "words" or (kind == "semantic" and not is_described)
    assert (may_have_none and not shown) or shown[reply.centre] == shot.id
    assert kind != "time" or shown == _in_time_order(probe)
