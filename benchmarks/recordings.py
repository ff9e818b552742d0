"""The labelled sound of a data folder, in two halves that share no speaker."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from benchmarks.manifest import Entry, read_manifest
from catalog.arrays import Floats
from indexer.events.clips import RATE
from indexer.media.sound import read_sound

# Recordings of the same people stay on one side.
_REPORTING_MEETINGS = {"trn05", "trn06", "trn07", "trn08", "trn09"}
_REPORTING_MUSIC = {"strings"}


class Half(StrEnum):
    """Parameters are fitted and chosen on the first; figures are reported on the second."""

    TUNING = "tuning"
    REPORTING = "reporting"


@dataclass(frozen=True, slots=True)
class Recordings:
    readers: list[Entry]  # one `speaker` each
    meetings: list[Entry]  # with `turns`
    without_speech: list[Entry]


def recordings(data: Path, half: Half) -> Recordings:
    entries = [entry for entry in read_manifest(data, "speech") if entry["has_audio"]]
    reporting_readers = sorted({e["speaker"] for e in entries if "speaker" in e})[1::2]
    reported = {*reporting_readers, *_REPORTING_MEETINGS, *_REPORTING_MUSIC}
    chosen = [
        entry
        for entry in entries
        if (entry.get("speaker", entry["path"].stem) in reported) == (half is Half.REPORTING)
    ]
    return Recordings(
        readers=[entry for entry in chosen if "speaker" in entry],
        meetings=[entry for entry in chosen if "turns" in entry],
        without_speech=[entry for entry in chosen if entry["label"] in ("music", "noise")],
    )


def whole_sound(entry: Entry) -> Floats:
    return np.concatenate([np.empty(0, np.float32), *read_sound(entry["path"], RATE)])


def sound_by_speaker(meeting: Entry) -> dict[str | None, Floats]:
    """All that each person says while the others are quiet, and under None the pauses."""
    sound = whole_sound(meeting)
    talking = {name: np.zeros(len(sound), np.bool_) for _, _, name in meeting["turns"]}
    for start, end, name in meeting["turns"]:
        talking[name][int(start * RATE) : int(end * RATE)] = True
    crowd = np.sum(list(talking.values()), axis=0)
    alone = {name: sound[mask & (crowd == 1)] for name, mask in talking.items()}
    return {**alone, None: sound[crowd == 0]}


def mixed(sound: Floats, background: Floats, decibels_below: float) -> Floats:
    """`sound` over `background`, which repeats as needed."""
    background = np.resize(background, len(sound))
    gain = sound.std() / (background.std() + 1e-9) * 10 ** (-decibels_below / 20)
    return np.asarray(sound + gain * background, np.float32)
