"""Events on assembled scenes, in the form of ClassMiner's Table 1, and on whole clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.events.published import as_published
from benchmarks.events.scenes import AssembledScene, assemble, scene_count
from benchmarks.manifest import read_manifest
from benchmarks.recordings import Half
from catalog.vocabulary import EVENTS, Event, Progress
from indexer.concepts.encoder import Encoder
from indexer.events.labels import label_shots
from indexer.events.rules import judge_scene
from indexer.mining import mine_video

_MINED_EVENTS = [event for event in EVENTS if event is not Event.OTHER]


@dataclass(frozen=True, slots=True)
class SceneOutcome:
    """What becomes of a file that holds one scene."""

    mined: Event  # that of most of its time, when Shotbase finds the scenes itself
    given_bounds: Event
    published: Event  # also given the bounds, as in the paper's experiment
    possible: dict[Event, float]  # the share of its time that a deny on each event closes


def mine_file(path: Path, encoder: Encoder) -> SceneOutcome:
    video = mine_video(path, encoder)
    shots = video.shots
    labels = label_shots(shots.cues, shots.spans, shots.structure.scene)
    shares = shots.features.durations() / shots.features.durations().sum()
    return SceneOutcome(
        mined=EVENTS[np.bincount(labels.event, shares).argmax()],
        given_bounds=judge_scene(shots.cues).event,
        published=as_published(path, video),
        possible=dict(zip(EVENTS, (shares @ labels.possible).tolist(), strict=True)),
    )


def mine_scenes(
    data: Path, half: Half, encoder: Encoder, *, seed: int, progress: Progress
) -> list[tuple[AssembledScene, SceneOutcome]]:
    mined = []
    with TemporaryDirectory() as folder:
        for scene in assemble(data, half, Path(folder), seed):
            mined.append((scene, mine_file(scene.path, encoder)))
            progress(len(mined) / scene_count())
    return mined


def event_rows(mined: Sequence[tuple[AssembledScene, SceneOutcome]]) -> list[dict[str, object]]:
    truth = [scene.event for scene, _ in mined]
    methods = {
        "shotbase": [outcome.mined for _, outcome in mined],
        "shotbase, given the bounds": [outcome.given_bounds for _, outcome in mined],
        "paper, given the bounds": [outcome.published for _, outcome in mined],
    }
    return [
        {"method": method, **row}
        for method, found in methods.items()
        for row in table_1(truth, found)
    ]


def table_1(truth: Sequence[Event], found: Sequence[Event]) -> list[dict[str, object]]:
    """Selected, detected and true numbers. As in the paper, the average pools the three events."""

    def row(name: str, events: Sequence[Event]) -> dict[str, object]:
        selected, detected = (sum(e in events for e in side) for side in (truth, found))
        true = sum(a is b and a in events for a, b in zip(truth, found, strict=True))
        return {
            "event": name,
            "selected": selected,
            "detected": detected,
            "true": true,
            "precision": round(true / max(detected, 1), 3),
            "recall": round(true / max(selected, 1), 3),
        }

    return [*(row(event, [event]) for event in _MINED_EVENTS), row("average", _MINED_EVENTS)]


def mistake_rows(mined: Sequence[tuple[AssembledScene, SceneOutcome]]) -> list[dict[str, object]]:
    wrong = Counter((s.script, s.event, o.mined) for s, o in mined if o.mined is not s.event)
    return [
        {"script": script, "event": event, "taken_for": found, "scenes": count}
        for (script, event, found), count in sorted(wrong.items())
    ]


def deny_rows(mined: Sequence[tuple[AssembledScene, SceneOutcome]]) -> list[dict[str, object]]:
    """The share of time that a deny on each event closes, in its own scenes and in the rest."""

    def closed(event: Event, own: bool) -> float:
        shares = [o.possible[event] for scene, o in mined if (scene.event is event) == own]
        return round(float(np.mean(shares)), 3)

    return [
        {"event": event, "own_closed": closed(event, True), "rest_closed": closed(event, False)}
        for event in _MINED_EVENTS
    ]


def clip_rows(data: Path, encoder: Encoder, progress: Progress) -> list[dict[str, object]]:
    """How many whole clips of each folder get each event for most of their time."""
    entries = read_manifest(data, "lecture", "dialog", "clinical", "shots", "general")
    counts: dict[str, Counter[Event]] = {}
    for done, entry in enumerate(entries, start=1):
        counts.setdefault(entry["kind"], Counter())[mine_file(entry["path"], encoder).mined] += 1
        progress(done / len(entries))
    return [
        {"folder": kind, **{e.value: found[e] for e in EVENTS}} for kind, found in counts.items()
    ]
