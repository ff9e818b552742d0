"""How far outside a recognised line its words are said, by the times of another model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import jiwer
import numpy as np

from benchmarks.speech.errors import recognised, words
from benchmarks.speech.wav2vec2 import Wav2Vec2
from catalog.settings import Settings
from catalog.words import Line
from indexer.media.sound import read_sound
from indexer.words.whisper.network import RATE
from ops.bench import Row

_SECONDS = 75
_RECORDINGS = {
    "read aloud": "speech/libri/*-0000.flac",
    "meetings": "speech/meetings/*.flac",
    "lecture": "speech/other/physics_lecture.webm",
    "consultation": "transcribed/en-medical/*.mp3",
}


def time_rows(data: Path, settings: Settings, scratch: Path) -> Iterator[Row]:
    reference = Wav2Vec2(settings.models)
    for name, pattern in _RECORDINGS.items():
        blocks = [block for path in sorted(data.glob(pattern)) for block in read_sound(path, RATE)]
        samples = np.concatenate(blocks)[: _SECONDS * RATE]
        lines = recognised(samples, settings, scratch)
        yield {"sound": name} | time_errors(lines, list(reference.words(samples)))


def time_errors(lines: Sequence[Line], said: Sequence[Line]) -> Row:
    errors = np.array(_overhangs(lines, said))
    before, after = errors.max(axis=0).round(2).tolist()
    return {
        "lines": len(errors),
        "half_a_second_off": int((errors.max(axis=1) > 0.5).sum()),
        "most_before": before,
        "most_after": after,
    }


def _overhangs(lines: Sequence[Line], said: Sequence[Line]) -> list[tuple[float, float]]:
    """Before and after each line. A word counts if both models agree on it and on a neighbour."""
    truth, heard = (
        [(word, one) for one in some for word in words(one.text)] for some in (said, lines)
    )
    reference, hypothesis = (" ".join(word for word, _ in some) for some in (truth, heard))
    found: dict[Line, tuple[float, float]] = {}
    for chunk in jiwer.process_words(reference, hypothesis).alignments[0]:
        alike = truth[chunk.ref_start_idx : chunk.ref_end_idx]
        if chunk.type == "equal" and len(alike) > 1:
            for (_, word), (_, line) in zip(alike, heard[chunk.hyp_start_idx :], strict=False):
                before, after = found.get(line, (0, 0))
                found[line] = max(before, line.start - word.start), max(after, word.end - line.end)
    return list(found.values())
