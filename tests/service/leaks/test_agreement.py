"""The served library and the reference evaluator agree. SHOTBASE_LONG_RUN=1 tries 3,000 cases."""

from collections import Counter
from itertools import count
from random import Random

import pytest

from tests.service.leaks.worlds import (
    IS_LONG_RUN,
    World,
    chosen_checks,
    lively_policy,
    random_library,
)
from tests.support.access_cases import random_users
from tests.support.wire import METHODS

HIERARCHIES, POLICIES = (25, 40) if IS_LONG_RUN else (2, 16)  # each policy has three users


@pytest.mark.parametrize("number", range(HIERARCHIES))
def test_every_read_agrees_with_the_reference(postgres, encoder, tmp_path, number):
    hierarchy, videos, copies = random_library(Random(number))
    cases, partly_open = Counter(), count()

    def agree(random):
        policy = lively_policy(random, hierarchy, world.shots)
        users = random_users(random, policy)
        world.govern(policy, users)
        for user in users:
            probe = world.probe(user, random.random())
            is_mixed = len({probe.level(shot) for video in videos for shot in video.shots}) > 1
            cases[is_mixed] += 1
            affords_all = is_mixed and next(partly_open) % 6 == 0
            for check in chosen_checks():
                if affords_all or not check.costly:
                    check.run(probe)

    with World(postgres, encoder, tmp_path, hierarchy, [*videos, *copies]) as world:
        for case in range(POLICIES):
            agree(Random(f"{number} {case}"))

    assert cases[True] >= cases.total() / 5, "too few users were shown some shots and not others"
    checked = {subject for check in chosen_checks() for subject in check.subjects}
    assert checked & METHODS.keys() <= world.answered, "a call was only ever refused, or not made"
    assert world.boxes_seen or "media.thumbnail" not in checked, "no served frame had a box"
