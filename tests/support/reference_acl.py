"""The access rules, written to be obviously right: one frame and one rule at a time.

It reads the fields of `acl.policy`'s values, and calls none of their methods.
"""

from dataclasses import dataclass
from itertools import pairwise

from catalog.vocabulary import Level

RATE = 10  # frames a second
BEFORE, AFTER = 5, 40  # frames by which a recognised word may lie outside its line


@dataclass(frozen=True)
class PlainShot:
    video: int
    start: float
    end: float
    concept: str  # where it is filed
    event: str
    tags: frozenset = frozenset()
    may_show: frozenset = frozenset()  # further concepts
    may_have: frozenset = frozenset()  # further tags
    may_be: frozenset = frozenset()  # further events
    collection: str = ""  # of its video
    held_by_manager: bool = False  # if its video is held
    examined: frozenset = frozenset()  # the kinds of mask for which its video is

    @property
    def frames(self):
        return range(round(self.start * RATE), round(self.end * RATE))


def reference_level(policy, user, shot, now, held_videos=()):
    """That of the shot's most open frame."""
    return max(frame_levels(policy, user, shot, now, held_videos).values())


def frame_levels(policy, user, shot, now, held_videos=()):
    rules = [rule for rule in policy.rules if applies(rule, policy, user, now)]
    return {n: _level(rules, user, shot, n / RATE, held_videos) for n in shot.frames}


def _level(rules, user, shot, time, held_videos):
    if "admin" in user.roles:
        return Level.EXPORT
    if _covered(rules, shot, time) & {"faces", "text"} - shot.examined:
        return Level.NONE
    granting = ["allow", "manage"]
    if shot.video in held_videos:
        granting = ["manage"] if shot.held_by_manager else []
    granted = [rule.level for rule in rules if rule.effect in granting and opens(rule, shot, time)]
    left = [rule.level - 1 for rule in rules if rule.effect == "deny" and closes(rule, shot, time)]
    return Level(min([max(granted, default=Level.NONE), *left]))


def frame_masks(policy, user, shot, now, held_videos=()):
    """For each frame, the kinds and the regions that are covered. A hidden frame has none."""
    rules = [r for r in policy.rules if applies(r, policy, user, now) and "admin" not in user.roles]
    levels = frame_levels(policy, user, shot, now, held_videos)
    return {n: _covered(rules, shot, n / RATE) if levels[n] else set() for n in shot.frames}


def video_masks(shots, masks):
    """`frame_masks` of all a video's shots. A dissolve takes those on either side of it."""
    covered = {n: set(own) for shot in shots for n, own in masks[shot.id].items()}
    for before, after in pairwise(shots):
        cut = after.frames.start
        fading_in = min(before.blended, len(after.frames) - after.blended - 1)
        for n in range(cut - before.blended, cut):
            covered[n] |= masks[after.id][cut]
        for n in range(cut, cut + fading_in):
            covered[n] |= masks[before.id][cut - 1]
    return covered


def frames_of_speech(shots, line):
    """Those in which the words of a recognised line may be said. `line` is a range of frames."""
    first, stop = shots[0].frames.start, shots[-1].frames.stop
    return range(max(line.start - BEFORE, first), min(line.stop + AFTER, stop))


def _covered(rules, shot, time):
    masks = [rule for rule in rules if rule.effect == "mask" and closes(rule, shot, time)]
    return {what for rule in masks for what in (*rule.what, rule.region) if what}


def manages(policy, user, collection, now):
    return "admin" in user.roles or any(
        rule.effect == "manage"
        and applies(rule, policy, user, now)
        and is_in(collection, rule.target.collection)
        for rule in policy.rules
    )


def held_roles(policy, user):
    roles = set(user.roles)
    for _ in policy.roles:
        roles |= {parent for role in policy.roles if role.name in roles for parent in role.inherits}
    return roles


def applies(rule, policy, user, now):
    target = rule.target
    has_labels = target.concept or target.tag or target.event or rule.exceptions
    if rule.manager and has_labels and manages(policy, user, target.collection, now):
        return False
    roles = held_roles(policy, user)
    return (
        (user.name in rule.users or any(role in roles for role in rule.roles))
        and not any(role in roles for role in rule.unless_roles)
        and (rule.valid_from is None or rule.valid_from <= now)
        and (rule.valid_until is None or now < rule.valid_until)
    )


def opens(rule, shot, time):
    target = rule.target
    return (
        (target.concept is None or is_under(shot.concept, target.concept))
        and target.tag in (None, *shot.tags)
        and target.event in (None, shot.event)
        and target.video in (None, shot.video)
        and (target.collection is None or is_in(shot.collection, target.collection))
        and target.span.start <= time < target.span.end
    )


def closes(rule, shot, time):
    target = rule.target
    return (
        any(is_denied(rule, path) for path in (shot.concept, *shot.may_show))
        and target.tag in (None, *shot.tags, *shot.may_have)
        and target.event in (None, shot.event, *shot.may_be)
        and target.video in (None, shot.video)
        and (target.collection is None or is_in(shot.collection, target.collection))
        and target.span.start <= time < target.span.end
    )


def is_denied(rule, path):
    in_subtree = rule.target.concept is None or is_under(path, rule.target.concept)
    return in_subtree and not any(is_under(path, exception) for exception in rule.exceptions)


def is_under(path, concept):
    return path == concept or path.startswith(concept + "/")


def is_in(collection, top):
    return is_under(collection.lower(), top.lower())
