"""What the quickstart's three denies close, and how programmes are filed, by each calibration."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from benchmarks.halves import read_half
from benchmarks.manifest import Entry
from benchmarks.offline_filing import OfflineFiler
from benchmarks.recordings import Half
from benchmarks.wear import worn
from catalog.arrays import Floats, Mask, Picture
from catalog.default_changes import first_default_hierarchy
from catalog.vocabulary import EVENTS, Event, Progress, ignore_progress
from indexer.calibrations import FIRST
from indexer.concepts.encoder import Encoder
from indexer.concepts.filing import Filing
from indexer.events.cues import ShotCues
from indexer.events.keyframe_cues import keyframe_cues, prompt_scores
from indexer.events.labels import EventLabels, label_shots
from indexer.events.pictures import measure_picture
from indexer.labelling import label_video
from indexer.media.stills import read_picture
from indexer.mining import mine_video
from ops.bench import Row

_OPERATIONS = ("surgery", "endoscopy", "laparoscopy")
_VIDEOS = {
    "television and film": ("edited", "shots", "dialog", "general", "long"),
    "lectures": ("lecture",),
}

# The clusters under which a shot of each programme is rightly filed. Model-labelled.
_PROGRAMMES = {
    "basketball": ("sport", "people/crowd"),
    "bunny": ("entertainment", "nature"),
    "screencast": ("technology", "education"),
    "talk_show": ("entertainment", "news/interview", "people"),
    "w3c_keyboard": ("entertainment/titles", "people", "places", "technology"),
}


class Sample(NamedTuple):
    """A video or a still, mined once and ready to be labelled by any calibration."""

    group: str
    name: str
    seconds: Floats  # of each shot; a still counts as one
    label: Callable[[OfflineFiler], tuple[Filing, EventLabels]]


Measures: TypeAlias = Iterator[tuple[str, Mask, Floats]]
"""A name, the shots of which it holds, and the weight of each."""


def protection_rows(
    data: Path, encoder: Encoder, half: Half, progress: Progress = ignore_progress
) -> list[Row]:
    """Rows of `on`, `measure`, `of` (seconds, pictures or shots) and each calibration's share."""
    filers = OfflineFiler(encoder, FIRST, first_default_hierarchy()), OfflineFiler(encoder)
    kinds = "harmless", "stills", "wounds", "clinical", *sum(_VIDEOS.values(), ())
    entries = read_half(data, half, *kinds)
    sums: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros((len(filers), 2)))
    for done, entry in enumerate(entries, start=1):
        for sample in _samples(entry, encoder):
            for column, filer in enumerate(filers):
                for measure, holds, weights in _measures(sample, filer):
                    sums[sample.group, measure][column] += weights[holds].sum(), weights.sum()
        progress(done / len(entries))
    return [
        {"on": on, "measure": measure, "of": round(totals[-1, 1])}
        | {
            f"calibration {filer.scorer.calibration.number}": round(part / whole, 4)
            for filer, (part, whole) in zip(filers, totals.tolist(), strict=True)
        }
        for (on, measure), totals in sorted(sums.items())
    ]


def closed_by_the_three_denies(filer: OfflineFiler, filing: Filing, events: EventLabels) -> Mask:
    closed: Mask = events.possible[:, EVENTS.index(Event.CLINICAL_OPERATION)]
    for path in ("medicine/surgery", "blood"):
        closed = closed | filer.closed_by_deny(filing, path)
    return closed


def _measures(sample: Sample, filer: OfflineFiler) -> Measures:
    filing, events = sample.label(filer)
    yield "three denies", closed_by_the_three_denies(filer, filing, events), sample.seconds
    if sample.group.startswith("surgery"):
        yield "surgery deny", filer.closed_by_deny(filing, "medicine/surgery"), sample.seconds
        return
    is_unsorted, shots = filing.concept == filer.hierarchy.unsorted, np.ones(len(sample.seconds))
    yield "unsorted", is_unsorted, shots
    if sample.name in _PROGRAMMES:
        is_right = np.any([filer.filed_under(filing, p) for p in _PROGRAMMES[sample.name]], axis=0)
        yield "edited and long: unsorted", is_unsorted, shots
        yield "edited and long: filed rightly", is_right, shots * ~is_unsorted


def _samples(entry: Entry, encoder: Encoder) -> Iterator[Sample]:
    path, kind, is_surgery = entry["path"], entry["kind"], entry["label"] in _OPERATIONS
    if kind in ("harmless", "stills", "wounds"):
        picture = read_picture(path.read_bytes())
        yield still_sample(_still_group(entry), picture, encoder)
        for wear, changed in worn(picture).items() if is_surgery else ():
            yield still_sample(f"surgery stills: {wear}", changed, encoder)
    elif is_surgery or kind != "clinical":
        video = mine_video(path, encoder)

        def label(filer: OfflineFiler) -> tuple[Filing, EventLabels]:
            labels = label_video(filer.scorer, video.shots, video.keyframes, ())
            return labels.filing, labels.events

        group = next((name for name, kinds in _VIDEOS.items() if kind in kinds), "surgery clips")
        yield Sample(group, path.stem, video.shots.features.durations(), label)


def _still_group(entry: Entry) -> str:
    if entry["label"] in _OPERATIONS:
        return "surgery stills"
    if entry["label"] in ("wound", "skin"):
        return f"{entry['label']} stills"
    if entry["kind"] == "stills":
        return "slides, drawings and other stills"
    return "hard photographs" if "hard" in entry else "photographs"


def still_sample(group: str, picture: Picture, encoder: Encoder) -> Sample:
    embedding = encoder.embed_picture(picture)[np.newaxis]
    seen = keyframe_cues([measure_picture(picture)], prompt_scores(embedding, encoder))
    scores = {cue.value: float(score) for cue, [score] in seen.items()}
    cues, spans = [ShotCues(1.0, scores, scores, view=0)], np.array([[0.0, 1.0]])

    def label(filer: OfflineFiler) -> tuple[Filing, EventLabels]:
        events = label_shots(cues, spans, np.array([0]), calibration=filer.scorer.calibration)
        return filer.embedded(embedding), events

    return Sample(group, "", np.ones(1), label)
