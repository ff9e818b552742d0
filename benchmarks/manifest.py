"""The labelled files that benchmarks measure on: a folder with a `manifest.jsonl`."""

import json
from pathlib import Path
from typing import Any, TypeAlias

from catalog.errors import InvalidInput

Entry: TypeAlias = dict[str, Any]


def read_manifest(folder: Path, *kinds: str) -> list[Entry]:
    """The entries of the given kinds, in name order, each `path` made a full `Path`."""
    manifest = folder / "manifest.jsonl"
    if not manifest.is_file():
        raise InvalidInput(f"{folder} has no manifest.jsonl; see docs/benchmarks/README.md")
    entries = [json.loads(line) for line in manifest.read_text("utf-8").splitlines() if line]
    chosen = [{**e, "path": folder / e["path"]} for e in entries if e["kind"] in kinds]
    return sorted(chosen, key=lambda entry: entry["path"])
