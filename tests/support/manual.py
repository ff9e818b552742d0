"""The pages of the manual, and the code in them."""

from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("ops/*.md"), *ROOT.glob("docs/**/*.md")])


class Block(NamedTuple):
    """A fenced block. Its fence reads LANGUAGE, and may go on with `no-run` or `title=FILE`."""

    line: int
    language: str
    code: str
    runs: bool
    file: str | None


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    for token in _tokens(page):
        if token.type == "fence":
            language, *marks = token.info.split() or [""]
            runs = language in ("sh", "python", "yaml") and "no-run" not in marks
            file = next((m.removeprefix("title=") for m in marks if m.startswith("title=")), None)
            yield Block(token.map[0] + 1, language, token.content, runs, file)


def inline_code(page):
    spans = (child for token in _tokens(page) for child in token.children or ())
    return [span.content for span in spans if span.type == "code_inline"]


def _tokens(page):
    return MarkdownIt().parse(page.read_text("utf-8"))
