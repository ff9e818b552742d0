"""A feature as data: what to ask of each interface that offers it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from catalog.errors import InvalidInput, unknown_name

Call: TypeAlias = Mapping[str, Any]
"""One entry: `Service.Method`, and its request as JSON."""

ADMIN, VIEWER, NOBODY = "admin", "viewer", "nobody"


class Interface(StrEnum):
    """In the order of timing, so the first of these meets the server's cold caches."""

    GRPC = "grpc"
    HTTP = "http"
    CLI = "cli"
    PAGE = "page"


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    user: str = VIEWER
    before: Call | None = None  # made untimed before each call; its reply is the argument `before`
    uncached: bool = False  # the media cache is emptied before each call
    call: Call | None = None  # over gRPC and as HTTP/JSON
    get: str = ""  # a media address, which HTTP takes in place of `call`
    command: str = ""
    page: Sequence[Mapping[str, Any]] = ()  # steps, of which the last is timed
    shows: str = "main .card, main .empty"  # selects what is on screen once the last step is done

    def is_offered_by(self, interface: Interface) -> bool:
        ways = self.call, self.get or self.call, self.command, self.page
        return bool(dict(zip(Interface, ways, strict=True))[interface])


def choose(only: Sequence[str]) -> tuple[list[Feature], list[Interface]]:
    """Each of `only` is an interface, or a part of the names of features."""
    described = yaml.safe_load(Path(__file__).with_name("features.yaml").read_bytes())
    interfaces = [interface for interface in Interface if interface in only]
    parts = [part for part in only if part not in interfaces]
    for part in parts:
        if not any(part in name for name in described):
            raise InvalidInput(unknown_name("feature or interface", part, [*described, *Interface]))
    names = [name for name in described if any(part in name for part in parts or [name])]
    return [Feature(name, **described[name]) for name in names], interfaces or list(Interface)


def filled(template: Any, arguments: Mapping[str, object]) -> Any:
    """With the {arguments} put into every string of a nest of lists and mappings."""
    match template:
        case str():
            return template.format_map(arguments)
        case list():
            return [filled(item, arguments) for item in template]
        case dict():
            return {key: filled(value, arguments) for key, value in template.items()}
    return template
