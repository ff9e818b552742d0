"""Topics, qrels and the names of their documents."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias
from unicodedata import normalize
from urllib.parse import quote, unquote

from catalog.blame import blaming
from catalog.errors import InvalidInput
from catalog.ids import is_id
from catalog.tables import Row, has_header, read_table

Topics: TypeAlias = dict[str, dict[str, str]]
"""By topic id: any of its `text`, `shot_id`, `concept` and `event`."""

_COLUMNS = {
    "topic": ("topic", "topicid", "id", "qid", "queryid", "num"),
    "text": ("text", "query", "title"),
    "shot_id": ("shot", "shotid"),
    "concept": ("concept",),
    "event": ("event",),
}
_TOP = re.compile("<top>", re.IGNORECASE)
_TREC_FIELDS = {
    "topic": re.compile(r"<num>\s*(?:Number:)?([^<]*)", re.IGNORECASE),
    "text": re.compile(r"<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE),
}
_RELEVANCE = re.compile(r"[-+]?\d{1,9}(?:\.\d*)?")


def read_topics(text: str, name: str) -> Topics:
    """From TREC's <top> form, a table with a header, or lines of an id and its text."""
    topics: Topics = {}
    for line, typed in _topic_rows(text, name):
        with blaming(f"{name}:{line}"):
            cells = {field: " ".join(cell.split()) for field, cell in typed.items()}
            topic = _topic_id(cells.pop("topic", ""))
            if not cells:
                raise InvalidInput(f'topic "{topic[:200]}" has no query')
            if topics.setdefault(topic, cells) != cells:
                raise InvalidInput(f'an earlier line gives topic "{topic}" another query')
    if not topics:
        raise InvalidInput(f"{name}: it holds no topic")
    return topics


def read_qrels(text: str, name: str) -> dict[str, set[str]]:
    """The relevant documents of each judged topic: those with a relevance above 0."""
    judged: dict[str, dict[str, bool]] = {}
    for number, line in _lines(text):
        with blaming(f"{name}:{number}"):
            topic, document, relevant = _judgement(line)
            if judged.setdefault(topic, {}).setdefault(document, relevant) != relevant:
                raise InvalidInput(f'an earlier line judges "{document}" otherwise')
    return {topic: set(filter(found.get, found)) for topic, found in judged.items()}


def document_of(video: str) -> str:
    """A video's name without the spaces that separate the fields of a run."""
    return quote(normalize("NFC", video))


def _topic_id(typed: str) -> str:
    if not re.fullmatch(r"[\w.:/-]+", topic := normalize("NFKC", typed)):
        raise InvalidInput(f'"{typed[:200]}" is no topic id: use letters, digits and -_.')
    return topic


def _judgement(line: str) -> tuple[str, str, bool]:
    match _fields(line):
        case [topic, _, document, relevance] if _RELEVANCE.fullmatch(relevance):
            shot_id = normalize("NFKC", document).lower()
            document = shot_id if is_id(shot_id) else document_of(unquote(document))
            return _topic_id(topic), document, float(relevance) > 0
    raise InvalidInput(f'expected "TOPIC 0 DOCUMENT RELEVANCE", not "{line[:200]}"')


def _fields(line: str) -> list[str]:
    """Four cells as a spreadsheet saves them, or else the words of the line."""
    for delimiter in "\t;,":
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if len(fields := [cell.strip() for cell in cells if cell.strip()]) == 4:
                return fields
    return line.split()


def _topic_rows(text: str, name: str) -> Iterator[Row]:
    if _TOP.search(text):
        before, *topics = _TOP.split(text)
        line = 1 + before.count("\n")
        for topic in topics:
            found = {field: pattern.search(topic) for field, pattern in _TREC_FIELDS.items()}
            yield Row(line, {field: at[1] for field, at in found.items() if at})
            line += topic.count("\n")
    elif has_header(text, "topic", _COLUMNS):
        yield from read_table(text, name, "topic", _COLUMNS).rows
    else:
        for number, entry in _lines(text):
            yield Row(number, dict(zip(("topic", "text"), entry.split(maxsplit=1), strict=False)))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.strip()
