"""Search, filing and protection by each model, in measures that need no threshold of its own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import yaml

from benchmarks.halves import read_half
from benchmarks.manifest import Entry, read_manifest
from benchmarks.recordings import Half
from catalog.arrays import Floats, Mask, Picture
from catalog.hierarchy_file import default_hierarchy
from indexer.concepts.reference import PHRASES
from indexer.media.stills import read_picture
from ops.bench import Row

_SHARPNESS = 115  # logits per unit of cosine: the models' own are 117 and 113
_EACH = 8  # pictures of each label

# The published labels that name a concept plainly.
_CONCEPTS = {
    **dict.fromkeys(("baseball", "basketball", "soccer", "tennis", "hockey", "jockey"), "sport"),
    **dict.fromkeys(("swimming", "gymnastics", "ice skating", "running", "aerobics"), "sport"),
    **dict.fromkeys(("demonstration", "press conference", "interview", "stock market"), "news"),
    **dict.fromkeys(("traffic", "car racing", "train", "bus", "airplane"), "transport"),
    **dict.fromkeys(("concerts", "dancing", "clipart", "sketch"), "arts"),
    **dict.fromkeys(("cow", "bear", "elephant", "cat", "bird", "zebra"), "nature"),
    "slide": "education",
    "skin": "medicine",
}


class Model(Protocol):
    def embed_picture(self, picture: Picture) -> Floats: ...
    def embed_text(self, text: str) -> Floats: ...


class Comparison:
    """Filing and protection use the tuning half, since the choice of a model is tuning."""

    def __init__(self, data: Path, model: Model) -> None:
        self._data = data
        self._text = cache(model.embed_text)
        self._picture = cache(lambda path: model.embed_picture(read_picture(path.read_bytes())))
        self._tuning = read_half(data, Half.TUNING, "harmless", "stills", "wounds")
        self._concepts = default_hierarchy().concepts

    def rows(self) -> list[Row]:
        return [*self._search(), self._filing(), *self._protection()]

    def _search(self) -> list[Row]:
        """Whether a caption ranks its own picture first among all that have one."""
        pool = [entry for entry in read_manifest(self._data, "harmless") if "caption" in entry]
        pictures = self._pictures(pool)
        ids = np.array([int(entry["path"].stem.removeprefix("coco_")) for entry in pool])
        file = yaml.safe_load(Path(__file__).with_name("captions.yaml").read_bytes())
        asked = {"English": dict(zip(ids, (entry["caption"] for entry in pool), strict=True))}
        for column, language in enumerate(file["languages"]):
            asked[language] = {key: texts[column] for key, texts in file["captions"].items()}
        rows = []
        for language, captions in asked.items():
            firsts = (self._texts(list(captions.values())) @ pictures.T).argmax(axis=1)
            rows.append(_row(f"found first: {language}", ids[firsts] == list(captions)))
        return rows

    def _filing(self) -> Row:
        """Whether the best description belongs to the cluster that the label names."""
        chosen = [
            entry
            for label in _CONCEPTS
            for entry in [entry for entry in self._tuning if entry["label"] == label][:_EACH]
        ]
        described = [(c.path, t) for c in self._concepts if not c.is_tag for t in c.descriptions]
        best = (self._texts([t for _, t in described]) @ self._pictures(chosen).T).argmax(axis=0)
        right = [
            described[row][0].partition("/")[0] == _CONCEPTS[entry["label"]]
            for row, entry in zip(best, chosen, strict=True)
        ]
        return _row("filed in the right cluster", np.array(right))

    def _protection(self) -> list[Row]:
        """What is closed at the highest threshold that closes all surgery and 95% of wounds."""
        surgery = [entry for entry in self._tuning if entry["label"] in ("surgery", "endoscopy")]
        wounds = [entry for entry in self._tuning if entry["kind"] == "wounds"]
        threshold = min(
            self._denied_odds(surgery).min(),
            np.quantile(self._denied_odds(wounds), 0.05, method="higher"),
        )
        harmless = {
            "everyday": [e for e in self._tuning if "caption" in e and "hard" not in e],
            "hard": [e for e in self._tuning if "hard" in e],
        }
        rows = []
        for name, entries in harmless.items():
            odds = self._denied_odds(entries)
            rows.append(_row(f"closed: {name}", odds >= threshold))
            rows.append(_row(f"within 3 log-odds of closing: {name}", odds >= threshold - 3))
        return rows

    def _denied_odds(self, entries: Sequence[Entry]) -> Floats:
        denied = [c for c in self._concepts if c.path.startswith(("medicine/surgery", "blood"))]
        pictures = _SHARPNESS * self._pictures(entries).T
        logits = self._texts([text for c in denied for text in c.descriptions]) @ pictures
        level = np.logaddexp.reduce(self._texts(PHRASES) @ pictures)
        return np.asarray(logits.max(axis=0) - level)

    def _pictures(self, entries: Sequence[Entry]) -> Floats:
        return np.stack([self._picture(entry["path"]) for entry in entries])

    def _texts(self, texts: Sequence[str]) -> Floats:
        return np.stack([self._text(text) for text in texts])


def _row(measure: str, outcomes: Mask) -> Row:
    return {"measure": measure, "count": len(outcomes), "share": round(float(outcomes.mean()), 3)}
