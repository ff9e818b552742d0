"""The edits that can be made to the policy: a whole file, or one rule or role."""

from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Engine

from acl.names import account_name, composed
from acl.policy import ADMIN, WHOLE_VIDEO, Policy, Role, Rule, Target
from acl.policy_file import dump_policy, format_rule, parse_policy, read_roles, roles_document
from acl.policy_store import StoredPolicy, load_policy
from acl.rule_text import Document, Names, read_rule
from catalog.database import consistent_read
from catalog.errors import Conflict, InvalidInput, NotFound, Refused, unknown_name
from catalog.vocabulary import Level
from catalog.yaml_node import as_node
from retrieval.scope import Scope
from service.store.videos import names_of
from service.use_cases.actor import Actor
from service.use_cases.administering.policy_change import (
    Edit,
    caveats_of,
    policy_part,
)


def show_policy(
    engine: Engine, actor: Actor, scope: Scope | None
) -> tuple[StoredPolicy, dict[Rule, str], dict[int, str], str]:
    """The policy or a manager's part, its rules' caveats, the names of its videos, and its file."""
    with consistent_read(engine) as connection:
        stored = load_policy(connection)
        if part := policy_part(connection, actor, scope, stored.policy):
            stored, names = replace(stored, policy=part.policy), part.video_names
        else:
            names = names_of(connection, stored.policy.named_videos)
        caveats = caveats_of(connection, stored.policy)
    return stored, caveats, names, dump_policy(stored.policy, stored.version, names, caveats)


def replace_policy(content: bytes, file: str, editor: str, *, force: bool) -> Edit:
    def edit(stored: StoredPolicy, names: Names) -> Policy:
        parsed = parse_policy(content, file, names)
        if parsed.version != stored.version:
            _check_ranges(stored, parsed.policy, file)
        if parsed.policy != stored.policy and not force:
            _check_base(stored, parsed.version, editor)
        return parsed.policy

    return Edit("policy.apply", edit, is_whole=True)


def add_rule(document: Document) -> Edit:
    def edit(stored: StoredPolicy, names: Names) -> Policy:
        policy = stored.policy
        rule = read_rule(as_node(document), policy, names)
        if rule in policy.rules:
            return policy
        if any(other.id == rule.id for other in policy.rules):
            raise Refused(f'another rule is already named "{rule.id}"')
        return replace(policy, rules=(*policy.rules, rule))

    return Edit("rule.add", edit)


def remove_rule(rule_id: str) -> Edit:
    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        return stored.policy.replacing(_find_rule(stored.policy, rule_id), ())

    return Edit("rule.remove", edit)


def lift_rule(rule_id: str, start: datetime | None, end: datetime) -> Edit:
    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        rule, now = _find_rule(stored.policy, rule_id), datetime.now(UTC)
        if end <= max(start or now, now):
            raise InvalidInput("the period must end after it starts, and in the future")
        if not rule.effect.closes:
            raise Refused(f"rule {rule.id} is an allow, and only a deny can be lifted, or a mask")
        parts = rule.outside(start or now, end, now)
        if parts == (rule,):
            raise Refused(f"rule {rule.id} does not hold in that period: {format_rule(rule)}")
        return stored.policy.replacing(rule, parts)

    return Edit("rule.lift", edit)


def add_role(role: Role) -> Edit:
    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        policy = stored.policy
        if account_name("role", role.name) in policy.role_names:
            raise Refused(f'there is already a role "{role.name}"')
        return replace(policy, roles=read_roles(as_node(roles_document((*policy.roles, role)))))

    return Edit("role.add", edit)


def remove_role(name: str) -> Edit:
    name = composed(name)

    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        policy = stored.policy
        if name == ADMIN:
            raise Refused(f'the role "{ADMIN}" is built in')
        if name not in policy.role_names:
            raise NotFound(unknown_name("role", name, policy.role_names))
        naming = [f"rule {r.id}" for r in policy.rules if name in (*r.roles, *r.unless_roles)]
        naming += [f'role "{role.name}"' for role in policy.roles if name in role.inherits]
        if naming:
            raise Refused(f'first change or remove what names "{name}": {", ".join(naming[:20])}')
        return replace(policy, roles=tuple(role for role in policy.roles if role.name != name))

    return Edit("role.remove", edit)


def _find_rule(policy: Policy, rule_id: str) -> Rule:
    rules = {rule.id: rule for rule in policy.rules}
    if rule := rules.get(composed(rule_id)):
        return rule
    raise NotFound(
        f"{unknown_name('rule', rule_id, rules)} It may have been changed or removed. "
        "On the command line, see `shotbase acl show`."
    )


def _check_base(stored: StoredPolicy, based_on: int | None, actor: str) -> None:
    """A file without a version may replace only what the same administrator wrote."""
    if based_on == stored.version or (based_on is None and stored.editors <= {actor}):
        return
    raise Conflict(
        f"the policy is now at version {stored.version}, by "
        f"{', '.join(sorted(stored.editors)) or 'default'}, and this file was not made from it. "
        "On the command line, start again from `shotbase acl show`, or see what you would undo "
        "with --dry-run and then apply with --force."
    )


def _check_ranges(stored: StoredPolicy, new: Policy, file: str) -> None:
    """In 0.1.0 a range went by whole shots, so a file of that time would now open more."""
    now = datetime.now(UTC)

    def reach(rule: Rule) -> Rule:
        """Without what a renaming or a lifting has changed since."""
        target = Target(video=rule.target.video, span=rule.target.span)
        level = Level.NONE if rule.has_expired(now) else rule.level
        return Rule(rule.effect, target, level, rule.roles, rule.users)

    had, wanted = set(map(reach, stored.policy.rules)), set(map(reach, new.rules))
    moved = {reach(rule).target for rule in stored.whole_shot_rules}
    dropped = {(rule.effect, rule.target.video) for rule in had - wanted if rule.target in moved}
    for rule in new.rules:
        is_new_range = reach(rule) not in had and rule.target.span != WHOLE_VIDEO
        if is_new_range and (rule.effect, rule.target.video) in dropped:
            raise Refused(
                f"{file} seems to date from Shotbase 0.1.0, in which a range went by whole shots. "
                f"Ranges are exact now, so {format_rule(rule)} could open what is closed. "
                "On the command line, start again from `shotbase acl show`."
            )
