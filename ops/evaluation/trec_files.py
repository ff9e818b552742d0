"""Topics and qrels in, runs out."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from catalog.blame import blaming
from catalog.errors import InvalidInput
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
_JUDGEMENT = re.compile(r"(\S+)\s+\S+\s+(\S+)\s+([-+]?\d{1,9})")


def read_topics(text: str, name: str) -> Topics:
    """From TREC's <top> form, a table with a header, or lines of an id and its text."""
    topics: Topics = {}
    for line, cells in _topic_rows(text, name):
        with blaming(f"{name}:{line}"):
            topic = cells.pop("topic", "")
            if not re.fullmatch(r"[\w.:/-]+", topic):
                raise InvalidInput(f'"{topic[:200]}" is no topic id: use letters, digits and -_.')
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
            if not (fields := _JUDGEMENT.fullmatch(line)):
                raise InvalidInput(f'expected "TOPIC 0 DOCUMENT RELEVANCE", not "{line[:200]}"')
            topic, document, relevant = fields[1], fields[2], int(fields[3]) > 0
            if judged.setdefault(topic, {}).setdefault(document, relevant) != relevant:
                raise InvalidInput(f'an earlier line judges "{document}" otherwise')
    return {topic: set(filter(found.get, found)) for topic, found in judged.items()}


def format_run(rankings: Mapping[str, Sequence[str]]) -> str:
    """Scores count down, since trec_eval orders by them and would break a tie in its own way."""
    return "".join(
        f"{topic} Q0 {document} {rank} {len(ranking) - rank + 1} shotbase\n"
        for topic, ranking in rankings.items()
        for rank, document in enumerate(ranking, start=1)
    )


def _topic_rows(text: str, name: str) -> Iterator[Row]:
    if _TOP.search(text):
        before, *topics = _TOP.split(text)
        line = 1 + before.count("\n")
        for topic in topics:
            found = {field: pattern.search(topic) for field, pattern in _TREC_FIELDS.items()}
            yield Row(line, {field: " ".join(at[1].split()) for field, at in found.items() if at})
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
