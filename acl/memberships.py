"""The roles that a provider's groups give, and the denies that losing a role would lift."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, select, update

from acl.policy import Policy, Principal, Rule
from catalog.errors import Refused
from catalog.schema.access import identities, users


def member_roles(policy: Policy, groups: Iterable[str], given: Iterable[str]) -> frozenset[str]:
    """Those of the groups, and those given by hand."""
    joined = set(groups)
    return frozenset((*given, *(r.name for r in policy.roles if not joined.isdisjoint(r.groups))))


def escaped_deny(old: Policy, new: Policy, user: Principal, roles: frozenset[str]) -> Rule | None:
    """A deny that the user would be rid of by a loss of roles, while still allowed something."""
    if user.is_admin or user.roles <= roles:
        return None
    afterwards = new.rules_for(replace(user, roles=roles))
    if all(rule.effect.closes for rule in afterwards):
        return None
    kept = old.rules_for(replace(user, roles=user.roles & roles))
    binding, now = set(map(_substance, (*afterwards, *kept))), datetime.now(UTC)
    denies = (r for r in old.rules_for(user) if r.effect.closes and not r.has_expired(now))
    return next((rule for rule in denies if _substance(rule) not in binding), None)


def regrouped(connection: Connection, old: Policy, new: Policy) -> dict[str, frozenset[str]]:
    """The users whose roles a new policy changes. Refuses one under which any escapes a deny."""
    _keep_given_roles(connection, new.role_names)
    if _mappings(old) == _mappings(new):
        return {}
    changed = {}
    members = select(users.c.name, users.c.roles, identities.c.groups, identities.c.given_roles)
    for name, held, groups, given in connection.execute(members.join(identities).order_by("name")):
        user, roles = Principal(name, frozenset(held)), member_roles(new, groups, given)
        if deny := escaped_deny(old, new, user, roles):
            raise Refused(
                f'"{name}" would lose the role {", ".join(sorted(user.roles - roles))} with its '
                f"group, and so escape the deny {deny.id}. Keep the group, or first change that "
                "deny, give them the role by hand, or remove the account."
            )
        if roles != user.roles:
            changed[name] = roles
    return changed


def regroup(connection: Connection, old: Policy, new: Policy) -> None:
    """Stores what `regrouped` finds, so that nobody need sign in again for a policy to hold."""
    if changed := regrouped(connection, old, new):
        rows = [{"user": name, "roles": sorted(roles)} for name, roles in changed.items()]
        connection.execute(update(users).where(users.c.name == bindparam("user")), rows)


def _keep_given_roles(connection: Connection, role_names: Collection[str]) -> None:
    """Whoever lost one would escape its denies."""
    accounts = select(users.c.name, users.c.roles, identities.c.given_roles).outerjoin(identities)
    for name, held, given in connection.execute(accounts.order_by(users.c.name)):
        if lost := set(held if given is None else given).difference(role_names):
            raise Refused(
                f'the role "{min(lost)}" cannot go while "{name}" holds it. '
                "Keep the role, or first take it away. "
                "On the command line, use `shotbase user set-roles`."
            )


def _mappings(policy: Policy) -> set[tuple[str, str]]:
    return {(role.name, group) for role in policy.roles for group in role.groups}


def _substance(rule: Rule) -> Rule:
    """What it does, to whomever."""
    return replace(rule, roles=(), users=(), unless_roles=(), name=None)
