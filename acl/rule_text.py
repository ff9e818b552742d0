"""One rule as people write it. Every name in it is checked, so that none matches by mistake."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from acl.names import account_name, composed, rule_name
from acl.policy import ADMIN, WHOLE_VIDEO, Effect, Policy, Rule, Target
from acl.times import format_moment, format_seconds, parse_moment, parse_seconds
from acl.view import GRANTS
from catalog.collection_tree import CollectionTree
from catalog.errors import InvalidInput, choose, one_of, unknown_name
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from catalog.masks import Box, MaskKind
from catalog.vocabulary import Level, Span, parse_event
from catalog.yaml_node import Node

Document: TypeAlias = dict[str, "str | list[str] | Document"]

_T = TypeVar("_T")
_RULE_KEYS = ("roles", "users", "level", "except", "unless_role", "from", "until", "name", "by")
_MASK_KEYS = ("what", "region")
_TARGET_KEYS = ("concept", "tag", "event", "collection", "video", "start", "end", "except")
_LEVELS = {level.label: level for level in GRANTS}


class NamedVideo(NamedTuple):
    id: int
    duration: float


@dataclass(frozen=True, slots=True)
class Names:
    """What a rule may name, besides roles."""

    hierarchy: Hierarchy
    users: Collection[str]
    find_video: Callable[[str], NamedVideo]  # by name or id; InvalidInput unless exactly one fits
    collections: CollectionTree = field(default_factory=CollectionTree)
    suggests_users: bool = True  # for a misspelt name


def read_rule(node: Node, policy: Policy, names: Names) -> Rule:
    """A rule for the roles of `policy`."""
    given = node.fields(*(effect.value for effect in Effect), *_RULE_KEYS, *_MASK_KEYS)
    effects = [effect for effect in Effect if effect in given]
    if len(effects) != 1:
        raise node.error('a rule needs exactly one of "allow", "deny", "mask" and "manage"')
    effect = effects[0]
    fields = _target_fields(given[effect])
    target = _read_target(fields, names)
    excepted = [item for f in (given, fields) if "except" in f for item in f["except"].items()]
    rule = Rule(
        effect,
        target,
        _parse(given, "level", _parse_level) or effect.default_level,
        roles=read_names(given.get("roles"), "role", policy.role_names),
        users=read_names(given.get("users"), "user", names.users, suggests=names.suggests_users),
        exceptions=tuple(
            sorted({item.parse(partial(_concept, names.hierarchy)) for item in excepted})
        ),
        unless_roles=read_names(given.get("unless_role"), "role", policy.role_names),
        valid_from=_parse(given, "from", parse_moment),
        valid_until=_parse(given, "until", parse_moment),
        name=_parse(given, "name", rule_name),
        manager=_parse(given, "by", partial(account_name, "user")),
        what=_read_kinds(given.get("what")),
        region=_read_region(given.get("region")),
    )
    with node.blame():
        check_labels(rule, names.hierarchy)
        _check_sense(rule, policy)
        _check_mask(rule)
    return rule


def read_names(
    node: Node | None, kind: str, known: Collection[str], *, suggests: bool = True
) -> tuple[str, ...]:
    items = {item.parse(composed): item for item in (node.items() if node else ())}
    for name, item in items.items():
        if name not in known:
            raise item.error(unknown_name(kind, name, known if suggests else ()))
    return tuple(sorted(items))


def _read_kinds(node: Node | None) -> tuple[MaskKind, ...]:
    parse = partial(one_of, "kind of mask", MaskKind)
    return tuple(sorted({item.parse(parse) for item in (node.items() if node else ())}))


def _read_region(node: Node | None) -> Box | None:
    if node is None:
        return None
    edges = [item.text() for item in node.items()]
    with node.blame():
        return Box.of(edges)


def _parse_level(text: str) -> Level:
    return choose("level", _LEVELS, text)


def check_labels(rule: Rule, hierarchy: Hierarchy) -> None:
    """Refuses a rule whose concepts, tag or exceptions do not fit this hierarchy."""
    concept, tag = rule.target.concept, rule.target.tag
    if tag is not None:
        _tag(hierarchy, tag)
    if concept is not None:
        _concept(hierarchy, concept)
    for exception in rule.exceptions:
        _concept(hierarchy, exception)
        if concept is not None and not exception.startswith(f"{concept}/"):
            raise InvalidInput(f'the exception "{exception}" is not below "{concept}"')


def rule_document(rule: Rule) -> Document:
    """The rule as `read_rule` reads it, without what goes without saying."""
    target = rule.target
    fields = _without_blanks(
        concept=target.concept,
        tag=target.tag,
        event=target.event and target.event.value,
        collection=target.collection,
        video=None if target.video is None else format_id(target.video),
        start=format_seconds(target.span.start) if target.span.start else None,
        end=format_seconds(target.span.end) if math.isfinite(target.span.end) else None,
    )
    return {rule.effect.value: fields or "all"} | _without_blanks(
        what=[kind.value for kind in rule.what],
        region=list(map(format_seconds, rule.region or ())),
        roles=list(rule.roles),
        users=list(rule.users),
        level=None if rule.level == rule.effect.default_level else rule.level.label,
        except_=list(rule.exceptions),
        unless_role=list(rule.unless_roles),
        from_=format_moment(rule.valid_from) if rule.valid_from else None,
        until=format_moment(rule.valid_until) if rule.valid_until else None,
        name=rule.name,
        by=rule.manager,
    )


def _concept(hierarchy: Hierarchy, text: str) -> str:
    concept = hierarchy.concepts[hierarchy.position(text)]
    if concept.is_tag:
        raise InvalidInput(f'"{concept.path}" is a tag, not a concept: name it under "tag"')
    return concept.path


def _tag(hierarchy: Hierarchy, text: str) -> str:
    if text.lower() not in hierarchy:
        tags = (concept.path for concept in hierarchy.concepts if concept.is_tag)
        raise InvalidInput(unknown_name("tag", text, tags))
    if not hierarchy.is_tag[hierarchy.position(text)]:
        raise InvalidInput(f'"{text}" is a concept, not a tag: name it under "concept"')
    return text.lower()


def _without_blanks(**values: str | list[str] | None) -> Document:
    return {key.removesuffix("_"): value for key, value in values.items() if value}


def _target_fields(node: Node) -> dict[str, Node]:
    if node.is_text and not node.is_empty and node.text().lower() == "all":
        return {}
    if node.is_text or node.is_list or not node.entries():  # a blank must never mean everything
        raise node.error("expected all, or a target such as {concept: medicine} or {tag: blood}")
    return node.fields(*_TARGET_KEYS)


def _read_target(given: Mapping[str, Node], names: Names) -> Target:
    start, end = _parse(given, "start", parse_seconds), _parse(given, "end", parse_seconds)
    if "except" in given and len(given) == 1:
        raise given["except"].error(
            'a target needs more than "except": write "deny: all" beside it'
        )
    for key in {"start", "end"} & given.keys():
        if "video" not in given:
            raise given[key].error('a range of time needs a "video"')
    span = Span(start or WHOLE_VIDEO.start, WHOLE_VIDEO.end if end is None else end)
    if span.duration <= 0:
        raise given["end"].error('"end" must be later than "start"')
    video = _parse(given, "video", names.find_video)
    if start and video and start >= video.duration:  # a deny would close nothing
        raise given["start"].error(
            f"the range starts at {start:g} s, but the video lasts only {video.duration:g} s"
        )
    return Target(
        _parse(given, "concept", partial(_concept, names.hierarchy)),
        _parse(given, "tag", partial(_tag, names.hierarchy)),
        _parse(given, "event", parse_event),
        video.id if video else None,
        span,
        _parse(given, "collection", names.collections.find),
    )


def _check_sense(rule: Rule, policy: Policy) -> None:
    """Refuses a rule that could never do what it seems to say."""
    if not rule.roles and not rule.users:
        raise InvalidInput('a rule needs "roles" or "users"')
    whole_collection = Target(collection=rule.target.collection or "")
    if rule.effect is Effect.MANAGE and (rule.target, rule.level) != (
        whole_collection,
        Level.EXPORT,
    ):
        raise InvalidInput(
            '"manage" takes only a collection, as in {collection: Anatomy}, and no level'
        )
    if rule.manager and (rule.effect is Effect.MANAGE or not rule.target.collection):
        raise InvalidInput("a manager's rule allows or denies, and names a collection")
    if not rule.effect.closes and (rule.exceptions or rule.unless_roles):
        raise InvalidInput('"except" and "unless_role" belong on a deny. Add a deny for them.')
    if rule.effect.closes and ADMIN in rule.roles:
        raise InvalidInput(f'"{ADMIN}" sees everything, and cannot be denied or masked')
    if rule.valid_from and rule.valid_until and rule.valid_from >= rule.valid_until:
        raise InvalidInput('"until" must be later than "from"')
    for role in rule.roles:
        if exempt := policy.with_inherited([role]).intersection(rule.unless_roles):
            raise InvalidInput(f'every "{role}" is a "{min(exempt)}", whom "unless_role" exempts')


def _check_mask(rule: Rule) -> None:
    if (rule.effect is Effect.MASK) != bool(rule.what or rule.region):
        raise InvalidInput(
            'a mask needs "what" (faces, text or sound) or a "region", and no other rule takes them'
        )
    if rule.effect is Effect.MASK and rule.level != rule.effect.default_level:
        raise InvalidInput('a mask holds at every level, so it takes no "level"')


def _parse(given: Mapping[str, Node], key: str, parser: Callable[[str], _T]) -> _T | None:
    return given[key].parse(parser) if key in given else None
