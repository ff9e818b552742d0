"""Finding shots in a stream of frames of any length, a window at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from catalog.shots import Shot
from indexer.structure.signatures import Sample, Signatures
from indexer.structure.transitions.boundaries import SHORTEST_BLANK_SHOT, find_transitions
from indexer.structure.transitions.spans import Transition

_BEHIND, _BLOCK, _AHEAD = 1.5, 8.0, 3.0  # seconds of a window; the middle part is decided
_FEWEST, _MOST = 8, 60  # frames that count as one of those seconds
_CLEARANCE = 3  # frames


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive frames of one shot. The first `clear` of them show that shot alone."""

    first_frame: int
    signatures: Signatures
    opens_shot: bool
    clear: int


def follow_shots(samples: Iterable[Sample]) -> Iterator[Stretch]:
    """Every frame once, some seconds after it was read. A gap in time ends a shot."""
    window, end = _Window(0), None
    for sample in samples:
        if end is not None and sample[0] > end:
            yield from window.decide(final=True)
            window = _Window(window.decided)
        end = sample[1]
        if window.add(sample):
            yield from window.decide(final=False)
    if end is not None:
        yield from window.decide(final=True)


def extend_shots(shots: list[Shot], stretch: Stretch) -> None:
    """Add the next stretch to the shots so far."""
    times, end = stretch.signatures.times, float(stretch.signatures.ends[-1])
    blend_start = float(times[stretch.clear]) if stretch.clear < len(times) else end
    if stretch.opens_shot:
        shots.append(Shot(stretch.first_frame, float(times[0]), end, blend_start))
    else:
        shots[-1] = replace(shots[-1], end=end, blend_start=blend_start)


class _Window:
    """The latest frames of an unbroken run. Attributes count frames from the start of the video."""

    def __init__(self, first_frame: int) -> None:
        self.decided = first_frame
        self._run_start = self._shot_start = self._offset = first_frame
        self._kept: Signatures | None = None
        self._new: list[Sample] = []

    def add(self, sample: Sample) -> bool:
        """Returns whether there is enough for a decision."""
        self._new.append(sample)
        count, seconds = len(self._new), sample[1] - self._new[0][0]
        return count >= _BLOCK * _MOST or (count >= _BLOCK * _FEWEST and seconds >= _BLOCK)

    def decide(self, *, final: bool) -> Iterator[Stretch]:
        frames = self._gather()
        second = min(max(frames.frames_in(1), _FEWEST), _MOST)
        done = self.decided - self._offset
        transitions = [
            transition
            for transition in find_transitions(frames)
            if transition.stop >= done
            and transition.start + self._offset > self._shot_start
            and not self._is_opening_or_closing(frames, transition, final=final)
        ]
        limit = len(frames) if final else _clear_of(transitions, done, len(frames), second)
        for start, stop in transitions:
            if stop < limit:
                yield from self._release(frames, max(start, done), stop)
                self._shot_start = stop + self._offset
        yield from self._release(frames, limit, limit)
        dropped = max(0, limit - round(_BEHIND * second))
        self._kept, self._offset = frames[dropped:], self._offset + dropped

    def _gather(self) -> Signatures:
        parts = [] if self._kept is None else [self._kept]
        if self._new:
            parts.append(Signatures.from_samples(self._new))
            self._new = []
        return sum(parts[1:], start=parts[0])

    def _release(self, frames: Signatures, blend: int, stop: int) -> Iterator[Stretch]:
        done = self.decided - self._offset
        if stop > done:
            opens = self.decided == self._shot_start
            yield Stretch(self.decided, frames[done:stop], opens, blend - done)
            self.decided = stop + self._offset

    def _is_opening_or_closing(self, frames: Signatures, fade: Transition, *, final: bool) -> bool:
        """A fade with only a moment of blank beyond it, at either end, parts nothing."""
        start, stop = fade
        sides = [slice(0, start)] * (self._offset == self._run_start) + [slice(stop, None)] * final
        return start < stop and any(
            (frames.ends[side] - frames.times[side]).sum() < SHORTEST_BLANK_SHOT
            and frames.blank[side].all()
            for side in sides
        )


def _clear_of(transitions: list[Transition], done: int, count: int, second: int) -> int:
    """Where to stop deciding: well before the window ends, and never inside a transition."""
    limit = max(done, count - round(_AHEAD * second))
    for start, stop in reversed(transitions):
        if start - _CLEARANCE < limit < stop + _CLEARANCE:
            too_long_to_wait = start - _CLEARANCE <= done and limit - done > _BLOCK * second
            if too_long_to_wait:
                return stop + 1
            limit = max(done, start - _CLEARANCE)
    return limit
