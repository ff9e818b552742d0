"""Numbers for the speakers of one video, from the voices of its clips."""

from collections.abc import Sequence

import numpy as np

from indexer.events.voices import Voice, delta_bic

_BATCH = 60  # clips clustered together; a fixed size keeps time linear and memory flat
_REMEMBERED = 100  # speakers; one unheard for longer gets a new number on coming back


class Speakers:
    """Takes the clips of speech in order of time, and tells who spoke each."""

    def __init__(self) -> None:
        self._waiting: list[Voice] = []
        self._known: dict[int, Voice] = {}  # the most recently heard come last
        self._count = 0
        self._numbers: list[int] = []

    def hear(self, voice: Voice) -> None:
        self._waiting.append(voice)
        if len(self._waiting) == _BATCH:
            self._settle()

    def numbers(self) -> list[int]:
        """The speaker of each clip so far, numbered from 0 in the order of their first words."""
        self._settle()
        return self._numbers

    def _settle(self) -> None:
        numbers = [0] * len(self._waiting)
        for voice, clips in _clusters(self._waiting):
            number = self._recognise(voice)
            for clip in clips:
                numbers[clip] = number
        self._numbers += numbers
        self._waiting = []

    def _recognise(self, voice: Voice) -> int:
        likeness = delta_bic(voice, list(self._known.values())) if self._known else np.array([-1])
        if likeness.max() >= 0:
            number = list(self._known)[likeness.argmax()]
            voice += self._known.pop(number)
        else:
            number = self._count
            self._count += 1
        self._known[number] = voice
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        return number


def _clusters(clips: Sequence[Voice]) -> list[tuple[Voice, list[int]]]:
    """Join the most alike voices until every pair left differs. In order of first clip."""
    voices = list(clips)
    members = {index: [index] for index in range(len(voices))}
    likeness = np.full((len(voices), len(voices)), -np.inf)
    for index in range(len(voices) - 1):
        likeness[index, index + 1 :] = delta_bic(voices[index], voices[index + 1 :])
    while likeness.max(initial=-1) >= 0:
        kept, joined = divmod(int(likeness.argmax()), len(voices))  # kept < joined
        voices[kept] += voices[joined]
        members[kept] += members.pop(joined)
        likeness[joined] = likeness[:, joined] = -np.inf
        if rest := [index for index in members if index != kept]:
            pairs = np.minimum(rest, kept), np.maximum(rest, kept)
            likeness[pairs] = delta_bic(voices[kept], [voices[index] for index in rest])
    return [(voices[index], rows) for index, rows in members.items()]
