"""The thresholds and phrases that turn evidence into labels, in numbered versions.

A library keeps its calibration until an administrator adopts a later one, because that may open
what this one closed. So a released calibration is never edited.
"""

from dataclasses import dataclass

from catalog.errors import Refused


@dataclass(frozen=True, slots=True)
class Calibration:
    """Odds are log-odds against the reference lexicon. No calibration moves a concept's score."""

    number: int
    plausible_odds: float  # enough to file a shot that fits nothing better
    doubt_odds: float  # enough to raise doubt, with the rivals counted in the lexicon
    inset_odds: float | None  # or these, with the lexicon at half its weight
    rivals: tuple[str, ...]  # what else a picture might show, in more detail than the lexicon
    event_doubt: float  # the support, or the cue, from which a shot may be an event


FIRST = Calibration(
    number=1, plausible_odds=-3.0, doubt_odds=-3.0, inset_odds=-5.0, rivals=(), event_doubt=0.15
)

_ALL = (FIRST,)
NEWEST = _ALL[-1]


def calibration_numbered(number: int) -> Calibration:
    if not 1 <= number <= len(_ALL):
        raise Refused(f"this library uses calibration {number}, which this Shotbase does not have")
    return _ALL[number - 1]
