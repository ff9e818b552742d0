"""The concept hierarchy as a YAML file. docs/concepts.md describes the format."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from importlib import resources
from typing import Any, NamedTuple

import yaml

from catalog.edited_version import parse_version, version_line
from catalog.errors import InvalidInput
from catalog.hierarchy import ROOT, UNSORTED, Concept, Hierarchy
from catalog.yaml_file import parse_yaml
from catalog.yaml_node import Node

MAX_CONCEPTS = 2000
MAX_DEPTH = 12
MAX_DESCRIPTIONS = 32
MAX_DESCRIPTION_LENGTH = 300
MAX_EXAMPLES = 64
MAX_EXAMPLE_BYTES = 28 * 2**20  # in all: the file and its pictures must fit in one request

_NAME = re.compile(r"\w[\w-]{0,63}")
_KEYS = ("descriptions", "examples", "was")


class HierarchyFile(NamedTuple):
    hierarchy: Hierarchy
    renames: dict[str, str]  # from old path to new, as its `was` keys ask
    version: int | None  # that it was edited from


def parse_hierarchy(
    content: bytes | str, source_name: str, load_example: Callable[[str], bytes]
) -> HierarchyFile:
    """The children of a renamed concept are renamed with it. An old path need not have existed.

    `load_example` is given a picture's name as written, and may raise `InvalidInput`.
    """
    document = parse_yaml(content, source_name)
    sections = document.fields("version", "concepts", "tags")
    if "concepts" not in sections or not sections["concepts"].definitions():
        raise document.error('no concepts: name at least one under "concepts:"')
    reader = _Reader(load_example)
    reader.read_level(sections["concepts"])
    if "tags" in sections:
        reader.read_level(sections["tags"], is_tag=True)
    hierarchy = Hierarchy([*reader.concepts.values(), Concept(UNSORTED)])
    version = sections["version"].parse(parse_version) if "version" in sections else None
    return HierarchyFile(hierarchy, reader.renames(), version)


def default_hierarchy() -> Hierarchy:
    folder = resources.files("catalog")
    name = "default_hierarchy.yaml"
    content = (folder / name).read_bytes()
    return parse_hierarchy(content, name, lambda example: (folder / example).read_bytes()).hierarchy


def example_name(picture: bytes) -> str:
    return f"examples/{hashlib.sha256(picture).hexdigest()[:16]}"


def format_hierarchy(hierarchy: Hierarchy, version: int) -> tuple[bytes, dict[str, bytes]]:
    """A file that parses back to the hierarchy, and the pictures that it names."""
    pictures = {}

    def save_example(picture: bytes) -> str:
        name = example_name(picture)
        pictures[name] = picture
        return name

    def entries(positions: list[int]) -> dict[str, Any]:
        return {hierarchy.concepts[p].path.rpartition("/")[2]: body(p) for p in positions}

    def body(position: int) -> dict[str, Any]:
        concept = hierarchy.concepts[position]
        fields = {
            "descriptions": list(concept.descriptions),
            "examples": [save_example(example) for example in concept.examples],
            "children": entries(hierarchy.children(position)),
        }
        return {key: value for key, value in fields.items() if value}

    top = [position for position in hierarchy.children(ROOT) if position != hierarchy.unsorted]
    document = {
        "concepts": entries([position for position in top if not hierarchy.is_tag[position]]),
        "tags": entries([position for position in top if hierarchy.is_tag[position]]),
    }
    text = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
    return f"{version_line(version)}\n{text}".encode(), pictures


class _Reader:
    def __init__(self, load_example: Callable[[str], bytes]) -> None:
        self.concepts: dict[str, Concept] = {}
        self._load_example = load_example
        self._example_bytes = 0
        self._was: dict[str, Node] = {}

    def read_level(self, level: Node, parent: str = "", *, is_tag: bool = False) -> None:
        for key, body in level.definitions():
            path = self._new_path(key, parent)
            if not is_tag and _could_be_children(body):
                raise key.error(
                    f'the words after "{path}" could be descriptions or narrower concepts. '
                    'Put them under "descriptions:" or "children:".'
                )
            if body.is_text or body.is_list:
                fields = {"descriptions": body}
            else:
                fields = body.fields(*_KEYS) if is_tag else body.fields(*_KEYS, "children")
            descriptions = _members(fields, "descriptions", MAX_DESCRIPTIONS)
            examples = _members(fields, "examples", MAX_EXAMPLES)
            self.concepts[path] = Concept(
                path,
                tuple(node.parse(_description) for node in descriptions),
                tuple(node.parse(self._example) for node in examples),
                is_tag,
            )
            if "was" in fields:
                self._was[path] = fields["was"]
            if "children" in fields:
                self.read_level(fields["children"], path)

    def renames(self) -> dict[str, str]:
        renames: dict[str, str] = {}
        old_paths = {path: node.parse(concept_path) for path, node in self._was.items()}
        for path, old in old_paths.items():
            if old in self.concepts or old == UNSORTED:
                raise self._was[path].error(
                    f'"{path}" was "{old}", which still exists. Rename first, and reuse the old '
                    "name in a later change."
                )
            if renames.setdefault(old, path) != path:
                raise self._was[path].error(f'"{old}" has already become "{renames[old]}"')
        for path, concept in self.concepts.items():
            parent = concept.parent_path
            if path not in old_paths and parent in old_paths:
                old_paths[path] = old_paths[parent] + path.removeprefix(parent)
                renames.setdefault(old_paths[path], path)
        return renames

    def _new_path(self, key: Node, parent: str) -> str:
        name = key.parse(_name)
        path = f"{parent}/{name}" if parent else name
        if path == UNSORTED:
            raise key.error(f'"{UNSORTED}" is built in: leave it out')
        if path in self.concepts:
            raise key.error(f'"{path}" is already a concept or tag: choose another name')
        if path.count("/") >= MAX_DEPTH:
            raise key.error(f'"{path}" is deeper than the limit of {MAX_DEPTH} levels')
        if len(self.concepts) >= MAX_CONCEPTS:
            raise key.error(f'"{path}" is past the limit of {MAX_CONCEPTS} concepts and tags')
        return path

    def _example(self, name: str) -> bytes:
        picture = self._load_example(name)
        self._example_bytes += len(picture)
        if self._example_bytes > MAX_EXAMPLE_BYTES:
            raise InvalidInput(
                f'"{name}" takes the examples past the limit of {MAX_EXAMPLE_BYTES // 2**20} MiB '
                "in all. Scale them down: the model sees 224 x 224 pixels."
            )
        return picture


def _could_be_children(body: Node) -> bool:
    items = body.items() if body.is_list else []
    return len(items) > 1 and all(not i.is_text or _NAME.fullmatch(i.text()) for i in items)


def _members(fields: dict[str, Node], key: str, limit: int) -> list[Node]:
    members = fields[key].items() if key in fields else []
    if len(members) > limit:
        raise members[limit].error(f"{len(members)} {key}, but the limit is {limit} a concept")
    return members


def _name(text: str) -> str:
    name = unicodedata.normalize("NFC", text[:1024].lower())  # it takes quadratic time
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f'"{text[:200]}" cannot name a concept. Use up to 64 letters, digits, "_" and "-", and '
            'put narrower concepts under "children:".'
        )
    return name


def concept_path(text: str) -> str:
    return "/".join(_name(part) for part in text.strip("/").split("/"))


def _description(text: str) -> str:
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")  # as pasted text has
    description = " ".join(visible.split())
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise InvalidInput(
            f'"{description[:40]}..." is longer than the limit of {MAX_DESCRIPTION_LENGTH} '
            "characters. Split it into several descriptions."
        )
    if not description.isprintable() or not any(map(str.isalnum, description)):
        raise InvalidInput(f"{description!r} is not a description: use printable words")
    return description
