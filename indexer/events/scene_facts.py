"""What the rules ask of a scene, answered from the cues of the given shots and from no others."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from indexer.events.camera_views import returns
from indexer.events.cues import Cue, ShotCues, Turn, joined, rescaled

# A laugh or a cough can pass for one clip of a new voice, so a speaker must say more than that.
_LEAST_SECONDS = 3.0
_LEAST_SHARE = 0.08
_LEAST_CONTRAST = 0.2


class SceneFacts:
    def __init__(self, shots: Sequence[ShotCues]) -> None:
        self.shots = shots
        self._lit = [shot for shot in shots if not shot.shows(Cue.BLACK)]

    def count(self, *cues: Cue) -> int:
        return sum(shot.shows(*cues) for shot in self.shots)

    def fills(self, cues: Sequence[Cue], share: float) -> float:
        """Support for "shots with any of `cues` fill `share` of the time that is not black"."""
        showing = [shot for shot in self._lit if shot.shows(*cues) and shot.seconds > 0]
        if not showing:
            return 0.0
        seconds = sum(shot.seconds for shot in showing)
        strength = sum(shot.seconds * shot.score(*cues) for shot in showing) / seconds
        whole = sum(shot.seconds for shot in self._lit)
        return min(strength, float(rescaled(seconds / whole, share)))

    @cached_property
    def audible(self) -> bool:
        return any(shot.audible for shot in self.shots)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        """Those of the people who take a real part; the main speaker always does."""
        turns = [turn for shot in self.shots for turn in shot.turns]
        seconds = _seconds_by_speaker(turns)
        least = max(_LEAST_SECONDS, _LEAST_SHARE * sum(seconds.values()))
        main = _main_speaker(turns)
        return joined(t for t in turns if seconds[t.speaker] >= least or t.speaker == main)

    @cached_property
    def speakers(self) -> set[int]:
        return {turn.speaker for turn in self.turns}

    @property
    def may_be_speaking(self) -> bool:
        """There is speech, or no sound to say that there is none."""
        return bool(self.speakers) or not self.audible

    @property
    def take_turns(self) -> bool:
        """Someone speaks again after another has: the paper's duplicated speaker."""
        return len(self.turns) > len(self.speakers)

    @property
    def longest_turn(self) -> float:
        return max((turn.seconds for turn in self.turns), default=0.0)

    @property
    def may_be_answering(self) -> bool:
        """A second voice has a share, or the picture returns to a face, perhaps with its voice."""
        seconds = _seconds_by_speaker([turn for shot in self.shots for turn in shot.turns]).values()
        if sum(own >= _LEAST_SHARE * sum(seconds) for own in seconds) > 1:
            return True
        faces = [s for s in self._lit if s.shows(Cue.FACE) and (s.turns or not self.audible)]
        returned = [faces[again[0]] for *_, again in returns([shot.view for shot in faces])]
        contrasts = [shot.voice_contrast for shot in returned if shot.voice_contrast is not None]
        return fmean(contrasts) >= _LEAST_CONTRAST / 2 if contrasts else bool(returned)

    @cached_property
    def cuts_between_faces(self) -> bool:
        """Shot and reverse shot, cutaways aside, with the voice following the picture.

        Without a clear change of speaker, or without sound, the picture must come back twice.
        """
        faces = [shot for shot in self._lit if shot.shows(Cue.FACE)]
        found = [
            [SceneFacts([faces[row] for row in run]) for run in runs]
            for runs in returns([shot.view for shot in faces])
        ]
        if not self.audible:
            return len(found) > 1
        if any(_answers(a, b) or _answers(b, again) for a, b, again in found):
            return True
        returned = [shot for *_, again in found for shot in again.shots]
        contrasts = [shot.voice_contrast for shot in returned if shot.voice_contrast is not None]
        return len(contrasts) > 1 and fmean(contrasts) >= _LEAST_CONTRAST


def _answers(first: SceneFacts, second: SceneFacts) -> bool:
    return len({_main_speaker(first.turns), _main_speaker(second.turns)} - {None}) == 2


def _main_speaker(turns: Sequence[Turn]) -> int | None:
    seconds = _seconds_by_speaker(turns)
    return max(seconds, key=seconds.__getitem__, default=None)


def _seconds_by_speaker(turns: Sequence[Turn]) -> dict[int, float]:
    seconds: defaultdict[int, float] = defaultdict(float)
    for turn in turns:
        seconds[turn.speaker] += turn.seconds
    return seconds
