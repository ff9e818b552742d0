"""What the questions are about, and where each is answered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.manifest import read_manifest
from benchmarks.recordings import Half
from catalog.vocabulary import Span
from catalog.words import Line

_PAUSE = 6.0  # seconds between recordings, which have nothing to do with each other
_EARLY = 3.0  # seconds by which a hit may start before its answer


class Question(NamedTuple):
    text: str
    video: str = ""  # none if nothing answers it
    answers: Sequence[Span] = ()
    is_foreign: bool = False

    def is_answered(self, video: str, moment: float) -> bool:
        is_in_time = any(start - _EARLY <= moment < end for start, end in self.answers)
        return video == self.video and is_in_time


def published_lines(data: Path) -> dict[str, list[Line]]:
    """For each folder of `transcribed`, its recordings one after another.

    The turns of a conversation have no times, so they share its length by their letters.
    """
    found = defaultdict[str, list[Line]](list)
    for entry in read_manifest(data, "transcribed"):
        lines = found[entry["path"].parent.name]
        texts = [turn.partition(": ")[2] for turn in entry.get("turns", [])] or [entry["text"]]
        pace = entry["duration"] / sum(map(len, texts))
        start = lines[-1].end + _PAUSE if lines else 0.0
        times = pairwise(accumulate((pace * len(text) for text in texts), initial=start))
        lines += (Line(*span, text.strip()) for span, text in zip(times, texts, strict=True))
    return found


def labelled_questions() -> Any:
    return yaml.safe_load(Path(__file__).with_name("questions.yaml").read_bytes())


def load_questions(published: Mapping[str, Sequence[Line]], half: Half) -> list[Question]:
    labels = labelled_questions()

    def of_half(items: list[Any]) -> list[Any]:
        return items[half is Half.REPORTING :: 2]

    questions = [Question(text) for text in of_half(labels["absent"])]
    for video, items in labels["timed"].items():
        for text, span, *other in of_half(items):
            questions.append(Question(text, video, [Span(*span)], bool(other)))
    for video, items in labels["quoted"].items():
        for text, quotes, *other in of_half(items):
            lines = [line for line in published[video] if any(q in line.text for q in quotes)]
            questions.append(Question(text, video, [Span(*one[:2]) for one in lines], bool(other)))
    return questions
