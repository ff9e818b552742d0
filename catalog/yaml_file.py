"""YAML files that people write, read as nodes that know their line.

Scalars stay text, so a role may be called `no` or `1.10`. Whoever reads a node says what it should
be, and anything else is an error with the file's name and the line.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import yaml

from catalog.errors import InvalidInput, unknown_name

MAX_BYTES = 2 * 2**20
MAX_NODES = 200_000  # with every alias written out
MAX_DEPTH = 64

_T = TypeVar("_T")
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


@dataclass(frozen=True, slots=True)
class Node:
    file: str
    line: int  # 0 for a value that came from no file
    value: "str | list[Node] | dict[str, tuple[Node, Node]]"
    is_empty: bool = False  # nothing was written, or `null`

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    def error(self, message: str) -> InvalidInput:
        return InvalidInput(f"{self.file}:{self.line}: {message}" if self.line else message)

    @contextmanager
    def blame(self) -> Iterator[None]:
        """Gives this node's place to an `InvalidInput` raised inside."""
        try:
            yield
        except InvalidInput as error:
            raise self.error(str(error)) from None

    def text(self) -> str:
        """A scalar that is not blank, without its outer spaces."""
        if not isinstance(self.value, str) or not self.value.strip():
            raise self._unexpected("text")
        return self.value.strip()

    def parse(self, parser: Callable[[str], _T]) -> _T:
        """The text as `parser` reads it. Its `InvalidInput` gets this node's place."""
        text = self.text()
        with self.blame():
            return parser(text)

    def items(self) -> list["Node"]:
        """A list's members. A lone scalar is a list of one, and nothing is a list of none."""
        if isinstance(self.value, dict):
            raise self._unexpected('a list (start each item with "- ")')
        if isinstance(self.value, list):
            return self.value
        return [] if self.is_empty else [self]

    def entries(self) -> list[tuple["Node", "Node"]]:
        """A mapping's keys and values, in the file's order. Nothing is an empty mapping."""
        if self.is_empty:
            return []
        if not isinstance(self.value, dict):
            raise self._unexpected('"key: value" pairs')
        return list(self.value.values())

    def fields(self, *known: str) -> dict[str, "Node"]:
        """A mapping's values by key. A key that is not `known` is an error."""
        for key, _ in self.entries():
            if key.text() not in known:
                message = unknown_name("key", key.text()[:200], known)
                raise key.error(f"{message} The keys here are: {', '.join(known)}.")
        return {key.text(): value for key, value in self.entries()}

    def _unexpected(self, expected: str) -> InvalidInput:
        if isinstance(self.value, str):
            found = f'"{self.value[:200]}"' if self.value.strip() else "nothing"
        else:
            found = "a list" if self.is_list else '"key: value" pairs'
        return self.error(f"expected {expected}, found {found}")


def read_content(path: Path) -> bytes:
    """A file's bytes: enough of them for `parse_yaml` to refuse one that is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None


def parse_yaml(content: bytes | str, file: str) -> Node:
    """The one document in `content`. `file` is the name that errors give it."""
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"{file} is larger than the limit of {MAX_BYTES // 2**20} MiB")
    try:
        return _Composer(yaml.parse(data, yaml.CBaseLoader), file).document()
    except yaml.MarkedYAMLError as error:
        raise InvalidInput(_syntax_message(error, file)) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise InvalidInput(f"{file}:{line}: {error.reason}. Save it as UTF-8 text.") from None


def as_node(value: object) -> Node:
    """Dictionaries, lists and text from elsewhere, to be checked by the code that reads files."""
    if isinstance(value, dict):
        return Node("", 0, {key: (as_node(key), as_node(item)) for key, item in value.items()})
    return Node("", 0, [as_node(item) for item in value] if isinstance(value, list) else str(value))


def _syntax_message(error: yaml.MarkedYAMLError, file: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    begun = (
        f" ({error.context} at line {error.context_mark.line + 1})" if error.context_mark else ""
    )
    return (
        f"{file}:{line}: not valid YAML: {error.problem}{begun}. "
        "Indent with spaces, not tabs, and quote text that holds punctuation."
    )


class _Composer:
    """Builds nodes from the parser's events. PyYAML's own has no limit on depth or aliases."""

    def __init__(self, events: Iterator[yaml.Event], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str | None, tuple[Node, int]] = {}
        self._count = 0

    def document(self) -> Node:
        roots = [self._node(e, 0) for e in self._events if isinstance(e, yaml.NodeEvent)]
        roots = [root for root in roots if not root.is_empty]
        if len(roots) > 1:
            raise roots[1].error('a second document starts here: remove the "---" above it')
        return roots[0] if roots else Node(self._file, 1, "", is_empty=True)

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 1
        place = Node(self._file, line, "")
        before = self._count
        self._count += 1
        if depth > MAX_DEPTH:
            raise place.error(f"nested more than {MAX_DEPTH} levels deep")
        if tag := getattr(event, "tag", None):
            raise place.error(f'unexpected tag "{tag[:200]}": quote text that starts with "!"')
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise place.error(f'no anchor "&{event.anchor}" is complete before this line')
            node, size = self._anchors[event.anchor]
            self._count = before + size
        elif isinstance(event, yaml.ScalarEvent):
            node = Node(self._file, line, event.value, not event.style and event.value in _NULLS)
        else:
            members = self._members(depth + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Node(self._file, line, members if is_list else _paired(members))
        if self._count > MAX_NODES:
            raise place.error(f"more than {MAX_NODES:,} values, counting those that aliases repeat")
        if event.anchor:
            self._anchors[event.anchor] = (node, self._count - before)
        return node

    def _members(self, depth: int) -> list[Node]:
        members = []
        while isinstance(event := next(self._events), yaml.NodeEvent):
            members.append(self._node(event, depth))
        return members


def _paired(members: list[Node]) -> dict[str, tuple[Node, Node]]:
    pairs: dict[str, tuple[Node, Node]] = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        name = key.text()
        if name in pairs:
            raise key.error(f'"{name[:200]}" is already given at line {pairs[name][0].line}')
        pairs[name] = (key, value)
    return pairs
