"""The policy file: roles, rules, and the version of the policy that it was edited from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter

import yaml

from acl.names import account_name
from acl.policy import ADMIN, Policy, Role, Rule
from acl.rule_text import Document, Names, read_names, read_rule, rule_document
from catalog.edited_version import parse_version, version_line
from catalog.errors import InvalidInput, choose
from catalog.yaml_file import parse_yaml
from catalog.yaml_node import Node

MAX_RULES = 10_000
MAX_ROLES = 5000
MAX_GROUP = 256  # characters

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True, slots=True)
class PolicyFile:
    policy: Policy
    version: int | None = None


def parse_policy(content: bytes | str, file: str, names: Names) -> PolicyFile:
    root = parse_yaml(content, file)
    given = root.fields("version", "roles", "rules")
    if "rules" not in given and "roles" not in given:
        raise root.error('expected "roles" and "rules". To remove them all, write "rules: []".')
    policy = Policy(read_roles(given["roles"]) if "roles" in given else ())
    items = given["rules"].items() if "rules" in given else []
    with root.blame():
        check_size(len(policy.roles), len(items))
    rules: dict[str, Rule] = {}
    for item in items:
        rule = read_rule(item, policy, names)
        if rules.setdefault(rule.id, rule) != rule:
            raise item.error(f'another rule is already named "{rule.id}"')
    version = given["version"].parse(parse_version) if "version" in given else None
    return PolicyFile(Policy(policy.roles, tuple(rules.values())), version)


def check_size(roles: int, rules: int) -> None:
    if roles > MAX_ROLES or rules > MAX_RULES:
        raise InvalidInput(f"a policy holds at most {MAX_ROLES:,} roles and {MAX_RULES:,} rules")


def read_roles(node: Node) -> tuple[Role, ...]:
    """A mapping from each name to its `inherits`, or a plain list of names."""
    entries = node.definitions()
    names = [key.parse(partial(account_name, "role")) for key, _ in entries]
    known, spellings, parents, places = {ADMIN, *names}, {ADMIN: ADMIN}, {}, {}
    roles = []
    for name, (key, value) in zip(names, entries, strict=True):
        given = value.fields("inherits", "groups", "shares")
        inherits = read_names(given.get("inherits"), "role", known)
        # Whoever got `Student` for `student` would escape the denies on it.
        if name in parents or spellings.setdefault(name.casefold(), name) != name:
            raise key.error(f'there is already a role "{spellings[name.casefold()]}"')
        if inherits and ADMIN in (name, *inherits):
            raise key.error(f'"{ADMIN}" takes no part in inheritance. Give it to users directly.')
        parents[name], places[name] = inherits, key
        roles.append(_role(name, inherits, given))
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        raise places[circle[0]].error(f"roles inherit in a circle: {' > '.join(circle)}") from None
    return tuple(role for role in roles if role.name != ADMIN)


def roles_document(roles: tuple[Role, ...]) -> Document:
    def fields(role: Role) -> Document:
        given: Document = {"inherits": list(role.inherits), "groups": list(role.groups)}
        given["shares"] = "yes" * role.shares
        return {key: value for key, value in given.items() if value}

    return {role.name: fields(role) for role in roles}


def _role(name: str, inherits: tuple[str, ...], given: Mapping[str, Node]) -> Role:
    if name == ADMIN and (extra := given.get("groups") or given.get("shares")):
        raise extra.error(f'"{ADMIN}" is built in, and is given only to users by name')
    groups = {item.parse(_group) for item in given["groups"].items()} if "groups" in given else ()
    shares = "shares" in given and given["shares"].parse(partial(choose, "answer", _ANSWERS))
    return Role(name, inherits, tuple(sorted(groups)), shares)


def _group(text: str) -> str:
    if not (0 < len(text) <= MAX_GROUP and text.isprintable()):
        raise InvalidInput(f"a group's name is one line of 1 to {MAX_GROUP} characters")
    return text


def dump_policy(
    policy: Policy, version: int, video_names: Mapping[int, str], caveats: Mapping[Rule, str]
) -> str:
    """A file that `parse_policy` reads back. Comments give the rules' ids and the videos' names."""
    roles = roles_document(policy.roles).items()
    lines = [version_line(version)]
    lines.append("roles:" if roles else "roles: {}")
    lines += [f"  {_one_line({name: role})[1:-1]}" for name, role in roles]
    lines.append("rules:" if policy.rules else "rules: []")
    for rule in policy.rules:
        comment = rule.id
        if rule.target.video is not None:
            name = video_names.get(rule.target.video)
            # Escaped, since a line break in a file's name would end the comment and add a rule.
            comment += f", on {json.dumps(name) if name else 'a video that was deleted'}"
        if caveat := caveats.get(rule):
            comment += f"; {caveat}"
        lines.append(f"  - {format_rule(rule)}  # {comment}")
    return "\n".join(lines) + "\n"


def format_rule(rule: Rule) -> str:
    return _one_line(rule_document(rule))


def _one_line(document: Document) -> str:
    text = yaml.dump(
        document,
        Dumper=yaml.CSafeDumper,
        default_flow_style=True,
        sort_keys=False,
        allow_unicode=True,
        width=2**30,
    )
    return text.strip()
