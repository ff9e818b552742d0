"""A value from a YAML file, which knows its line.

Scalars stay text, so a role may be called `no` or `1.10`. Whoever reads a node says what it should
be, and anything else is an error with the file's name and the line.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from catalog.errors import InvalidInput, unknown_name

_T = TypeVar("_T")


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

    def definitions(self) -> list[tuple["Node", "Node"]]:
        """As `entries`, or from a list, in which a name may stand without a value."""
        if not self.is_list:
            return self.entries()
        found = []
        for item in self.items():
            nothing = Node(item.file, item.line, "", is_empty=True)
            found += [(item, nothing)] if item.is_text else item.entries()
        return found

    def fields(self, *known: str) -> dict[str, "Node"]:
        """A mapping's values by key. A key that is not `known` is an error."""
        for key, _ in self.entries():
            if key.text() not in known:
                message = unknown_name("key", key.text(), known)
                raise key.error(f"{message} The keys here are: {', '.join(known)}.")
        return {key.text(): value for key, value in self.entries()}

    def _unexpected(self, expected: str) -> InvalidInput:
        if isinstance(self.value, str):
            found = f'"{self.value[:200]}"' if self.value.strip() else "nothing"
        else:
            found = "a list" if self.is_list else '"key: value" pairs'
        return self.error(f"expected {expected}, found {found}")


def as_node(value: object) -> Node:
    """Dictionaries, lists and text from elsewhere, to be checked by the code that reads files."""
    if isinstance(value, dict):
        return Node("", 0, {key: (as_node(key), as_node(item)) for key, item in value.items()})
    return Node("", 0, [as_node(item) for item in value] if isinstance(value, list) else str(value))
