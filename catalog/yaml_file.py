"""Reading a YAML file that a person wrote."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from catalog.errors import InvalidInput
from catalog.yaml_node import Node

MAX_BYTES = 2 * 2**20
MAX_NODES = 200_000  # with every alias written out
MAX_DEPTH = 64

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_CURLY_QUOTED = re.compile("[\u201c\u201e\u2018]([^\u201c\u201d\u2018]*)[\u201c\u201d\u2019]")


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
        # Text pasted from a page or a mail is spaced with these. YAML would take them for letters.
        text = data.decode(json.detect_encoding(data)).replace("\N{NO-BREAK SPACE}", " ")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{file}:{line}: {error.reason}. Save it as UTF-8 text.") from None
    try:
        return _Composer(yaml.parse(text, yaml.CBaseLoader), file).document()
    except yaml.MarkedYAMLError as error:
        raise InvalidInput(_syntax_message(error, file)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise InvalidInput(f"{file}:{line}: {error.reason}. Save it as UTF-8 text.") from None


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
            is_empty = not event.style and event.value in _NULLS
            node = Node(self._file, line, _scalar_text(event), is_empty)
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


def _scalar_text(event: yaml.ScalarEvent) -> str:
    """Word processors curl the quotes that people type, and YAML would keep them as text."""
    quoted = not event.style and _CURLY_QUOTED.fullmatch(event.value)
    return str(quoted[1] if quoted else event.value)


def _paired(members: list[Node]) -> dict[str, tuple[Node, Node]]:
    pairs: dict[str, tuple[Node, Node]] = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        name = key.text()
        if name in pairs:
            raise key.error(f'"{name[:200]}" is already given at line {pairs[name][0].line}')
        pairs[name] = (key, value)
    return pairs
