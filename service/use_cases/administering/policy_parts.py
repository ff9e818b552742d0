"""A manager's part of the policy. They edit it as an admin edits the whole."""

import math
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from acl.authority import authority_of
from acl.policy import Effect, Policy, Principal, Role, Rule
from acl.rule_text import NamedVideo
from catalog.errors import InvalidInput, NotFound, PermissionDenied, Refused
from catalog.ids import format_id
from retrieval.scope import Scope

MOST_RULES = 500  # by one manager, so that none can use up the room for an administrator's deny


class PolicyPart:
    """The rules on a manager's collections, but for those that tell of what is hidden from them."""

    def __init__(self, whole: Policy, scope: Scope, manager: Principal) -> None:
        self._whole, self.scope, self._manager = whole, scope, manager
        self._authority = authority_of(whole, manager, datetime.now(UTC)).or_refusal()
        self._videos = {video.id: video for video in scope.managed_videos}
        self.video_names = {video.id: video.name for video in self._videos.values()}
        binding = set(whole.rules_for(manager))
        self.policy = Policy(
            tuple(Role(role.name, role.inherits) for role in whole.roles),
            tuple(rule for rule in whole.rules if self._shows(rule, is_bound=rule in binding)),
        )

    def find_video(self, text: str) -> NamedVideo:
        for video in self.policy.named_videos - self._videos.keys():
            if text == format_id(video):
                return NamedVideo(video, math.inf)
        try:
            found = self.scope.managed_video(text)
        except NotFound as error:
            raise InvalidInput(str(error)) from None
        return NamedVideo(found.id, found.facts.duration)

    def within_whole(self, edited: Policy) -> Policy:
        """The whole policy, with this in place of the part."""
        if set(edited.roles) != set(self.policy.roles):
            raise PermissionDenied("only an admin may change the roles")
        shown = set(self.policy.rules)
        removed = shown - set(edited.rules)
        for rule in removed:
            if not self._authority.may_change(rule):
                raise PermissionDenied(f"only an admin may change rule {rule.id}")
        names = {None, *(rule.name for rule in removed)}
        added = [self._signed(rule, names) for rule in edited.rules if rule not in shown]
        rules = dict.fromkeys([*(r for r in self._whole.rules if r not in removed), *added])
        if added and sum(rule.manager == self._manager.name for rule in rules) > MOST_RULES:
            raise Refused(f"a manager may have written at most {MOST_RULES} of the rules")
        return replace(self._whole, rules=tuple(rules))

    def _shows(self, rule: Rule, *, is_bound: bool) -> bool:
        target = rule.target
        if not self._authority.covers(target.collection or ""):
            return False
        if rule.manager == self._manager.name:
            return True
        if is_bound and rule.effect.closes and not rule.manager:
            return False
        video = self._videos.get(target.video or 0)
        return target.video is None or (video is not None and self.scope.shows_whole(video))

    def _signed(self, rule: Rule, names: Collection[str | None]) -> Rule:
        """It always names a collection, so that it reaches no video that has left theirs."""
        if rule.effect is Effect.MANAGE or rule.name not in names:
            raise PermissionDenied("only an admin may appoint a manager, or name a rule")
        target, own = rule.target, self._authority.collections
        if target.collection is not None:
            self._authority.require(collection := target.collection)
        elif video := self._videos.get(target.video or 0):
            collection = self._authority.top_of(video.metadata.collection)
        elif len(own) == 1:
            [collection] = own
        else:
            raise InvalidInput(f"name the rule's collection, such as {' or '.join(own[:5])}")
        target = replace(target, collection=collection)
        return replace(rule, target=target, manager=self._manager.name)
