"""Every shot boundary in a run of frames: what the detectors find, made into one list."""

import numpy as np

from catalog.arrays import Ints, Mask
from indexer.structure.novelty import NEW_PICTURE, novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.cuts import find_cuts
from indexer.structure.transitions.dissolves import find_dissolves
from indexer.structure.transitions.lighting import find_fades, find_flashes
from indexer.structure.transitions.pushes import find_pushes
from indexer.structure.transitions.slide_changes import find_slide_changes
from indexer.structure.transitions.spans import Transition, changing_spans
from indexer.structure.transitions.wipes import find_wipes

SHORTEST_BLANK_SHOT = 0.6  # seconds; a briefer blank is part of a transition

_LONGEST_GLITCH = 0.35  # seconds
_SAME_PICTURE = 0.3  # novelty


def find_transitions(signatures: Signatures) -> list[Transition]:
    """In order and apart from each other, so that every shot keeps a frame of its own."""
    unlit = np.flatnonzero(~find_flashes(signatures))  # the detectors never see a flash
    seen = signatures if len(unlit) == len(signatures) else signatures[unlit]
    found = [_among_all_frames(signatures, transition, unlit) for transition in _detect(seen)]
    joined = _joined(signatures, found)
    return [transition for transition in joined if not _is_glitch(signatures, transition)]


def _detect(signatures: Signatures) -> list[Transition]:
    spans, cuts = changing_spans(signatures), find_cuts(signatures)
    gradual = find_fades(signatures) + find_pushes(signatures)
    gradual += find_wipes(signatures, spans, _frames_of(gradual, len(signatures)))
    taken = _frames_of(gradual, len(signatures))
    # Three shots in a row can pass for one dissolve, which would swallow the second.
    taken[[cut.stop for cut in cuts if cut.start == cut.stop]] = True
    gradual += find_dissolves(signatures, spans, taken)
    return gradual + cuts + find_slide_changes(signatures)


def _among_all_frames(signatures: Signatures, transition: Transition, unlit: Ints) -> Transition:
    """A flash at a boundary becomes part of it, unless the cut can be seen through the flash."""
    start = int(unlit[transition.start - 1]) + 1 if transition.start else 0
    stop = int(unlit[min(transition.stop, len(unlit) - 1)])
    if transition.start == transition.stop and start < stop:
        frames = range(start, stop + 1)
        cuts = [frame for frame in frames if novelty(signatures, frame - 1, frame) > NEW_PICTURE]
        return Transition(min(cuts, default=start), max(cuts, default=stop))
    return Transition(start, stop)


def _frames_of(transitions: list[Transition], count: int) -> Mask:
    inside = np.zeros(count, np.bool_)
    for start, stop in transitions:
        inside[start:stop] = True
    return inside


def _joined(signatures: Signatures, transitions: list[Transition]) -> list[Transition]:
    """Those that touch, or have only a brief blank between them, become one."""
    joined: list[Transition] = []
    for start, stop in sorted(transitions):
        if joined:
            previous = joined[-1]
            pause = signatures.times[start] - signatures.times[previous.stop]
            if start <= previous.stop or (
                pause < SHORTEST_BLANK_SHOT and signatures.blank[previous.stop : start].all()
            ):
                joined[-1] = Transition(previous.start, max(previous.stop, stop))
                continue
        joined.append(Transition(start, stop))
    return joined


def _is_glitch(signatures: Signatures, transition: Transition) -> bool:
    """A few blank frames, after which the same picture goes on."""
    start, stop = transition
    return bool(
        0 < start < stop
        and signatures.times[stop] - signatures.times[start] < _LONGEST_GLITCH
        and signatures.blank[start:stop].any()
        and novelty(signatures, start - 1, stop) < _SAME_PICTURE
    )
