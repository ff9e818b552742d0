"""The pictures from which scenes are assembled, by what they show, in two halves.

Clips of one person or one operation stay in one half. The times within clips are model-labelled.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.manifest import Entry, read_manifest
from benchmarks.recordings import Half
from catalog.errors import InvalidInput

# For each half, what a clip shows: its name, and the seconds between which it does so.
_EXCERPTS: dict[Half, dict[str, dict[str, tuple[float, float]]]] = {
    Half.TUNING: {
        "head": {"head1": (0, 4), "carphone": (0, 4), "msrvtt236": (0, 4), "msrvtt8133": (4, 8)},
        "pair": {"interview": (0, 4)},
        "lecturer": {"blackboard": (0, 1), "talk3": (0, 0.5)},
        "slide": {"crypto": (60, 61), "xquery2": (6, 7), "talk3": (8, 9)},
        "surgery": {f"endo{number}": (0, 4) for number in range(1, 6)},
    },
    Half.REPORTING: {
        "head": {
            "head2": (0, 4),
            "head3": (0, 4),
            "msrvtt9560": (0, 3),
            "msrvtt8331": (7, 11),
            "msrvtt2392": (10, 14),
        },
        "pair": {"news_panel": (0, 4), "msrvtt4434": (9, 13)},
        "lecturer": {"presenter": (0, 1), "talk1": (9, 13), "msrvtt8331": (0, 3)},
        "slide": {"laion": (30, 31), "template_slides": (12, 13), "histogram_slide": (0, 1)},
        "surgery": {f"cholec{number}": (0, 4) for number in (68, 70, 73)},
    },
}


@dataclass(frozen=True, slots=True)
class PictureSource:
    """A still, or the part of a clip between two times."""

    path: Path
    start: float = 0.0
    end: float | None = None  # None for a still


def sources(data: Path, half: Half) -> dict[str, list[PictureSource]]:
    """By the roles above, the labels of the stills, and `food`, `sport` and `general`."""
    clips = {
        e["path"].stem: e["path"] for e in read_manifest(data, "lecture", "dialog", "clinical")
    }
    found: defaultdict[str, list[PictureSource]] = defaultdict(list)
    for role, excerpts in _EXCERPTS[half].items():
        if missing := sorted(excerpts.keys() - clips.keys()):
            raise InvalidInput(f"the manifest in {data} lacks the clips {', '.join(missing)}")
        found[role] += [PictureSource(clips[name], *times) for name, times in excerpts.items()]
    for entry in stills(data, half):
        role = "surgery" if entry["label"] == "endoscopy" else entry["label"]
        found[role].append(PictureSource(entry["path"]))
    for entry in general_clips(data, half):
        role = next((r for r in ("food", "sport") if entry["label"].startswith(r)), "general")
        found[role].append(PictureSource(entry["path"], 0, 2))
    return dict(found)


def stills(data: Path, half: Half) -> list[Entry]:
    """Half of the groups of each label. Neighbours may show one person, so the halves are runs."""
    entries = read_manifest(data, "stills")

    def group(entry: Entry) -> str:
        return str(entry.get("group") or entry["path"])

    def half_of(entry: Entry) -> Half:
        if entry["label"] == "surgery":  # from the operations of the cholec clips
            return Half.REPORTING
        groups = sorted({group(other) for other in entries if other["label"] == entry["label"]})
        return Half.TUNING if groups.index(group(entry)) < len(groups) / 2 else Half.REPORTING

    return [entry for entry in entries if half_of(entry) is half]


def general_clips(data: Path, half: Half) -> list[Entry]:
    return read_manifest(data, "general")[list(Half).index(half) :: 2]


def excerpts(data: Path, half: Half) -> list[tuple[str, PictureSource]]:
    """Every clip of `sources` with its role."""
    return [
        (role, source)
        for role, found in sources(data, half).items()
        for source in found
        if source.end is not None
    ]
