"""Who may change what: administrators everything, and managers their collections."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from acl.policy import Effect, Policy, Principal, Rule
from catalog.collection_tree import is_within
from catalog.errors import PermissionDenied


@dataclass(frozen=True, slots=True)
class Authority:
    """It is false for a user who manages nothing."""

    is_admin: bool = False
    collections: tuple[str, ...] = ()  # each with all below it; none lies below another

    def __bool__(self) -> bool:
        return self.is_admin or bool(self.collections)

    def or_refusal(self) -> Self:
        if not self:
            raise PermissionDenied("this needs the admin role, or a collection to manage")
        return self

    def covers(self, collection: str) -> bool:
        return self.is_admin or any(is_within(collection, top) for top in self.collections)

    def top_of(self, collection: str) -> str:
        """The widest of a manager's collections that holds this one."""
        self.require(collection)
        return next(top for top in self.collections if is_within(collection, top))

    def require(self, collection: str) -> None:
        if not self.covers(collection):
            place = f'the collection "{collection}"' if collection else "videos in no collection"
            raise PermissionDenied(f"you do not manage {place}")

    def may_change(self, rule: Rule) -> bool:
        """A manager may change what any manager wrote for their collections."""
        return self.is_admin or (bool(rule.manager) and self.covers(rule.target.collection or ""))


FULL_AUTHORITY = Authority(is_admin=True)


def authority_of(policy: Policy, principal: Principal, now: datetime) -> Authority:
    if principal.is_admin:
        return FULL_AUTHORITY
    return _authority_by(rule for rule in policy.rules_for(principal) if rule.in_force(now))


def rules_in_force(policy: Policy, principal: Principal, now: datetime) -> list[Rule]:
    """The rules that make a view.

    A shot's labels tell of all of it. So a manager's rule on labels spares those who may change
    it, or they could try such rules on themselves, and learn what a hidden part shows.
    """
    rules = [rule for rule in policy.rules_for(principal) if rule.in_force(now)]
    may_change = _authority_by(rules).may_change
    return [rule for rule in rules if not (rule.goes_by_labels and may_change(rule))]


def _authority_by(rules: Iterable[Rule]) -> Authority:
    tops: list[str] = []
    managed = {rule.target.collection for rule in rules if rule.effect is Effect.MANAGE}
    for path in sorted(filter(None, managed), key=lambda path: (path.count("/"), path)):
        if not any(is_within(path, top) for top in tops):
            tops.append(path)
    return Authority(collections=tuple(tops))


def lifted_denies(
    policy: Policy, old: str, new: str, now: datetime, video: int | None = None
) -> list[Rule]:
    """Those, in force or yet to come, that a video, or any, escapes by changing its collection."""
    return [
        rule
        for rule in policy.standing_denies(now)
        if (top := rule.target.collection) and is_within(old, top) and not is_within(new, top)
        if video is None or rule.target.video in (None, video)
    ]


def admins_denies(policy: Policy, video: int, collection: str, now: datetime) -> list[Rule]:
    """Those, in force or yet to come, that may close some of a video to someone."""
    return [
        rule
        for rule in policy.standing_denies(now)
        if not rule.manager
        and rule.target.video in (None, video)
        and is_within(collection, rule.target.collection or "")
    ]
