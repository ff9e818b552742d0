"""A feature as data: what to ask of each interface that offers it."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import yaml
from google.protobuf.descriptor import MethodDescriptor

from catalog.errors import InvalidInput, Refused, unknown_name
from service.api.calls import SERVICES

Calls: TypeAlias = Mapping[str, Any]
"""The request of each `Service.Method`, as JSON, in the order of sending."""

ADMIN, MANAGER, VIEWER, MASKED, NOBODY = "admin", "manager", "viewer", "masked", "nobody"

METHODS: dict[str, MethodDescriptor] = {
    f"{service.name}.{method.name}": method for service in SERVICES for method in service.methods
}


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
    before: Calls = field(default_factory=dict)  # untimed; each reply is an argument, by its method
    after: Calls = field(default_factory=dict)  # untimed, to take a change back
    uncached: bool = False  # the media cache is emptied before each call
    once: bool = False  # it is too slow to repeat, or uses up its subject
    call: Calls = field(default_factory=dict)  # one, over gRPC and as HTTP/JSON
    get: str = ""  # an address, which HTTP takes in place of `call`
    form: Mapping[str, str] = field(default_factory=dict)  # posted to that address
    command: str = ""
    page: Sequence[Mapping[str, Any]] = ()  # steps, of which the last is timed
    shows: str = "main .card, main .empty"  # selects what is on screen once the last step is done
    refusal: str = ""  # its input is past a limit, and the error must hold these words

    def is_offered_by(self, interface: Interface) -> bool:
        is_unary = any(not METHODS[name].client_streaming for name in self.call)
        ways = self.call, self.get or is_unary, self.command, self.page
        return bool(dict(zip(Interface, ways, strict=True))[interface])


class Arguments(dict[str, object]):
    """Those of one call. Each is drawn when it is first named."""

    def __init__(self, draws: Mapping[str, Iterator[object]], **given: object) -> None:
        super().__init__(given)
        self.draws = draws

    def __missing__(self, name: str) -> object:
        if (drawn := next(self.draws[name], None)) is None:
            raise InvalidInput(f"the library gives no {name.replace('_', ' ')} to ask with")
        return self.setdefault(name, drawn)


def choose(only: Sequence[str]) -> tuple[list[Feature], list[Interface]]:
    """Each of `only` is an interface, or a part of the names of features."""
    described = {**_read("features"), **_read("limits")}
    features = [Feature(name, **fields) for name, fields in described.items()]
    check_every_call_is_timed(features, _read("untimed"))
    interfaces = [interface for interface in Interface if interface in only]
    parts = [part for part in only if part not in interfaces]
    for part in parts:
        if not any(part in name for name in described):
            raise InvalidInput(unknown_name("feature or interface", part, [*described, *Interface]))
    chosen = [one for one in features if not parts or any(part in one.name for part in parts)]
    return chosen, interfaces or list(Interface)


def check_every_call_is_timed(features: Sequence[Feature], reasons: Mapping[str, str]) -> None:
    timed = {name for feature in features if not feature.refusal for name in feature.call}
    if wrong := sorted((METHODS.keys() - timed) ^ reasons.keys()):
        raise Refused(
            f"{', '.join(wrong)}: a call needs either a row in features.yaml, "
            "or a reason in untimed.yaml"
        )


def filled(template: Any, arguments: Arguments) -> Any:
    """With the {arguments} put into every string of a nest of lists and mappings.

    `times` and `each` make a list, whose items draw their own. `lines` makes a file's bytes,
    and `fragment` is what follows the "#" of an address.
    """
    match template:
        case str():
            return template.format_map(arguments)
        case list():
            return [filled(item, arguments) for item in template]
        case {"times": times, "each": item}:
            return [filled(item, Arguments(arguments.draws)) for _ in range(times)]
        case {"fragment": address}:
            return urlsplit(filled(address, arguments)).fragment
        case {"lines": lines}:
            return b64encode(_joined(filled(lines, arguments)).encode()).decode()
        case dict():
            return {key: filled(value, arguments) for key, value in template.items()}
    return template


def _joined(lines: str | list[Any]) -> str:
    return lines if isinstance(lines, str) else "\n".join(map(_joined, lines))


def _read(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_bytes())
