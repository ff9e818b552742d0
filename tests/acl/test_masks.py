from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from acl.explain import explain
from acl.masks import TimeLookup, masks_on
from acl.policy_file import dump_policy, parse_policy
from acl.rule_text import NamedVideo, Names
from acl.view import compile_view
from catalog.collection_tree import CollectionTree
from catalog.errors import InvalidInput
from catalog.hierarchy import Concept, Hierarchy
from catalog.masks import DETECTED
from catalog.spans import starts_inside
from tests.support.access_cases import COLLECTIONS, NOW, USERS, random_case, seeded, with_masks
from tests.support.reference_acl import RATE, frame_masks, reference_level


def masked_case(random):
    case = random_case(random)
    examined = [frozenset(k for k in DETECTED if random.random() < 0.7) for _ in range(5)]
    shots = [replace(shot, examined=examined[shot.video]) for shot in case.shots]
    return replace(case, shots=shots, policy=with_masks(random, case.policy))


def names(hierarchy):
    return Names(
        hierarchy, USERS, lambda text: NamedVideo(int(text, 16), 99), CollectionTree(COLLECTIONS)
    )


@settings(max_examples=150)
@given(seeded())
def test_levels_and_masks_agree_with_the_reference_in_every_frame(random):
    case = masked_case(random)
    state, firsts = case.state, case.table.first_rows()
    for user in case.users:
        view = compile_view(state, user, NOW)
        lookup = TimeLookup(firsts, view.masks.values())
        for row, shot in enumerate(case.shots):
            level = reference_level(case.policy, user, shot, NOW, case.held_videos)
            assert view.levels[row] == level
            layers = masks_on(view.masks, slice(row, row + 1))
            expected = frame_masks(case.policy, user, shot, NOW, case.held_videos)
            assert expected == {
                n: {
                    la.what
                    for la, spans in layers
                    if any(starts_inside(n / RATE, s) for s in spans)
                }
                for n in shot.frames
            }
            first, times = firsts[firsts <= row].max(), np.array(shot.frames) / RATE
            overlaps = lookup.overlaps(np.full(len(times), first), times, times + 1 / RATE)
            assert overlaps.tolist() == [bool(covered) for covered in expected.values()]
        if case.shots:
            assert max(e.level for e in explain(state, user, 0, NOW)) == view.levels[0]


@settings(max_examples=30)
@given(seeded())
def test_masks_come_back_from_their_file(random):
    case = masked_case(random)
    text = dump_policy(case.policy, 1, {}, {})

    assert parse_policy(text.encode(), "policy.yaml", names(case.hierarchy)).policy == case.policy


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("mask: all", 'a mask needs "what"'),
        ("mask: all, what: []", 'a mask needs "what"'),
        ("allow: all, what: [faces]", "no other rule takes them"),
        ("mask: all, what: [face]", 'no kind of mask "face". Use one of: faces, text, sound'),
        ("mask: all, what: [text], level: play", 'takes no "level"'),
        ("mask: all, what: [text], region: []", "is not a box"),
        ("mask: all, region: [0, 0, 320, 40]", r"\[0, 0, 320, 40\] is not a box"),
        ("mask: all, region: [0.5, 0, 0.2, 1]", "is not a box"),
        ("mask: all, region: [0, 0, nan, 1]", "is not a box"),
        ("mask: all, region: [0, 0, 1]", "is not a box"),
    ],
)
def test_a_mask_that_would_not_do_what_it_seems_to_is_refused(rule, cause):
    text = f"roles: [student]\nrules:\n  - {{{rule}, roles: [student]}}\n"

    with pytest.raises(InvalidInput, match=f"policy.yaml:3: .*{cause}"):
        parse_policy(text.encode(), "policy.yaml", names(Hierarchy([Concept("unsorted")])))
