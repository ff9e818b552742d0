"""Two libraries that differ only in what is hidden give a user the same bytes."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import Phase, given, seed, settings

from acl.policy import Effect, Rule, Target
from catalog.vocabulary import Level, Span
from retrieval.media.encoding import FrameEncoder
from tests.service.leaks.worlds import (
    FIRST_SEED,
    IS_LONG_RUN,
    World,
    chosen_checks,
    lively_policy,
    random_library,
)
from tests.support.access_cases import USERS, random_users, seeded

HIERARCHIES, POLICIES = (10, 30) if IS_LONG_RUN else (1, 8)


@pytest.fixture(autouse=True)
def _same_frames_give_the_same_bytes(monkeypatch):
    """Now and then x264 codes the same picture in other bits, which is no difference of twins."""
    encode, finish, outputs = FrameEncoder.encode, FrameEncoder.finish, {}

    def first_output(encoder, given, output):
        so_far = vars(encoder).get("given", (encoder._canvas, repr(encoder.coding)))
        encoder.given = hash((so_far, given))
        return list(outputs.setdefault(encoder.given, output))

    def encode_alike(encoder, frame, times, is_entry=False):
        given = frame and frame.picture().tobytes(), tuple(times), is_entry
        return first_output(encoder, given, encode(encoder, frame, times, is_entry))

    monkeypatch.setattr(FrameEncoder, "encode", encode_alike)
    monkeypatch.setattr(FrameEncoder, "finish", lambda one: first_output(one, None, finish(one)))


@pytest.mark.parametrize("number", range(FIRST_SEED + 100, FIRST_SEED + 100 + HIERARCHIES))
def test_what_is_hidden_changes_no_reply(postgres, encoder, tmp_path_factory, number):
    """One twin lacks the copies, and the middle shot of each of its videos shows something else."""
    hierarchy, videos, copies = random_library(Random(number))
    middles = [video.shots[2] for video in videos]
    hidden = [
        Target(video=int(copy.id, 16))
        for copy in copies
        if not copy.held or copy.shots[0].held_by_manager
    ]
    hidden += [Target(video=shot.video, span=Span(shot.start, shot.end)) for shot in middles]
    denies = [Rule(Effect.DENY, target, Level.FIND, users=USERS) for target in hidden]

    def twin(stored):
        folder = tmp_path_factory.mktemp("twin")
        return World(postgres, encoder, folder, hierarchy, [*videos, *copies], stored)

    @seed(number)
    @settings(max_examples=POLICIES, phases=[Phase.generate], report_multiple_bugs=False)
    @given(seeded())
    def answer_alike(random):
        policy = lively_policy(random, hierarchy, fuller.shots)
        policy = replace(policy, rules=(*policy.rules, *denies))
        users = [replace(u, roles=u.roles - {"admin"}) for u in random_users(random, policy)]
        for world in (fuller, sparer):
            world.govern(policy, users)
        for user in users[:2]:
            chance, affords_all = random.random(), random.random() < 0.15
            probes = [world.probe(user, chance) for world in (fuller, sparer)]
            for check in chosen_checks():
                if not check.varies and (affords_all or not check.costly):
                    for probe in probes:
                        check.run(probe)
                    assert probes[0].transcript == probes[1].transcript, check.run.__name__

    with (
        twin([*videos, *copies]) as fuller,
        twin(list(map(_with_another_middle, videos))) as sparer,
    ):
        answer_alike()

    assert sparer.answered, "every request was refused"


def _with_another_middle(video):
    first, second, middle, *rest = video.shots
    bounds = {"start": middle.start, "end": middle.end, "blended": middle.blended}
    other = replace(first, **bounds, look=middle.look + 50)
    return replace(video, shots=(first, second, other, *rest))
