"""The served library and the reference evaluator agree. SHOTBASE_LONG_RUN=1 tries 3,000 cases.

Every other library lies in several segments. In a long run, every third has several processes.
"""

from collections import Counter
from itertools import count
from random import Random

import pytest

from retrieval.media import cuts as cut_lists
from tests.service.leaks.worlds import (
    FIRST_SEED,
    IS_LONG_RUN,
    World,
    chosen_checks,
    lively_policy,
    random_library,
)
from tests.support.access_cases import random_users
from tests.support.wire import METHODS

HIERARCHIES, POLICIES = (25, 40) if IS_LONG_RUN else (2, 16)  # each policy has three users


def watch_cuts(monkeypatch):
    """Those that this process makes from now on."""
    made, cuts_of = [], cut_lists._cuts_of

    def watched(*arguments):
        made.extend(own := list(cuts_of(*arguments)))
        return own

    monkeypatch.setattr(cut_lists, "_cuts_of", watched)
    return made


@pytest.mark.parametrize("number", range(FIRST_SEED, FIRST_SEED + HIERARCHIES))
def test_every_read_agrees_with_the_reference(postgres, encoder, tmp_path, monkeypatch, number):
    hierarchy, videos, copies = random_library(Random(number))
    cases, partly_open, cuts = Counter(), count(), watch_cuts(monkeypatch)
    has_segments, has_processes = number % 2 == 1, number % 3 == 2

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
        if has_segments:
            world.save_segments()
        if has_processes:
            other = world.serve_elsewhere()
        for case in range(POLICIES):
            agree(Random(f"{number} {case}"))
        assert not has_processes or other.followers()
        assert len(list(tmp_path.glob("data/index/*.segment"))) == 2 * has_segments

    assert cases[True] >= cases.total() / 5, "too few users were shown some shots and not others"
    checked = {subject for check in chosen_checks() for subject in check.subjects}
    assert checked & METHODS.keys() <= world.answered, "a call was only ever refused, or not made"
    assert world.boxes_seen or "media.thumbnail" not in checked, "no served frame had a box"
    if not has_processes and "media.segment" in checked:
        assert any(cut.copied.start for cut in cuts), "nothing was copied but a video's start"
