"""Whether a caption finds its clip, and whether a text for something absent finds nothing."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from benchmarks.manifest import Entry
from benchmarks.search import share
from ops.bench import Row
from shotbase import Client

_REPORTED = slice(1, None, 2)  # the other queries are for tuning


def caption_rows(client: Client, entries: Sequence[Entry]) -> list[Row]:
    firsts = [
        [hit.video for hit in client.search(entry["caption"], k=1)] == [entry["path"].name]
        for entry in entries
        if "caption" in entry
    ]
    return [share("a caption: its clip first", firsts)]


def short_queries() -> dict[str, list[str]]:
    """For things that are `present` in the real clips, and `absent` from them."""
    return dict(yaml.safe_load(Path(__file__).with_name("queries.yaml").read_bytes()))


def absence_rows(client: Client) -> list[Row]:
    queries = short_queries()
    absent, present = (
        [bool(client.search(text, k=1)) for text in queries[name][_REPORTED]]
        for name in ("absent", "present")
    )
    return [
        share("something absent: nothing matches", [not matched for matched in absent]),
        share("a short true query: something matches", present),
    ]
