"""The thresholds and phrases that turn evidence into labels, in numbered versions.

A library keeps its calibration until an administrator adopts a later one, because that may open
what this one closed. So a released calibration is never edited.
"""

from dataclasses import dataclass
from typing import NamedTuple

from catalog.errors import Refused


class DoubtTest(NamedTuple):
    """Passed where a description's logit, less `weight` times that of all else, is `threshold`."""

    weight: float  # under 1, a good match counts even where something else matches better
    threshold: float


@dataclass(frozen=True, slots=True)
class Calibration:
    """Odds are log-odds against the reference lexicon. No calibration moves a concept's score."""

    number: int
    plausible_odds: float  # enough to file a shot that fits nothing better
    rivals: tuple[str, ...]  # what else a picture might show; only doubt counts them
    doubt_tests: tuple[DoubtTest, ...]  # a keyframe that passes any may show the concept
    scene_doubt: float  # how much less a keyframe needs in a scene that plainly shows the concept
    event_doubt: float  # the support, or the cue, from which a shot may be an event
    talk_doubt: float  # in its place for a presentation or a dialog
    doubts_all_talk: bool  # or only where something suggests a presentation or a dialog


FIRST = Calibration(
    number=1,
    plausible_odds=-3.0,
    rivals=(),
    doubt_tests=(DoubtTest(1.0, -3.0), DoubtTest(0.5, -5.0)),
    scene_doubt=0.0,
    event_doubt=0.15,
    talk_doubt=0.15,
    doubts_all_talk=True,
)

# What shares a colour, a texture or a pose with something that may be denied, and the everyday
# sights of television that the lexicon describes poorly.
_LOOK_ALIKES = (
    "a red room; a room in red light; a red wall; a red curtain; a red carpet; red furniture",
    "a red background",
    "a red flag; a red banner; a red car; a red sign; a red dress; a red shirt; a red uniform",
    "red paint; red flowers; red lipstick; face paint",
    "tomatoes; red berries; a pomegranate; red peppers; red wine; jam or ketchup",
    "ham and sausages; a steak; raw fish",
    "flames; lava; fireworks; a sunset; stage lights; neon lights; autumn leaves",
    "red rocks and sand; rust; mud; asphalt; a stained floor; a puddle; a swimming pool",
    "a portrait; a passport photo; a smiling person; a frowning person; a person shouting",
    "a person eating; a person sleeping; an old person; a couple",
    "a family photo; an old photograph; archive footage; a historical portrait; a statue",
    "a costume; a celebrity",
    "an interview; a newsreader; a talk show; a scene from a drama",
    "an advertisement; a music video; a cartoon character",
    "a ceremony; a parade; a festival; a meeting; a market; a crowd; soldiers; workers",
    "a sports team; spectators",
    "a bathroom; a bedroom; a corridor; a workshop; a factory; a laboratory bench; a shop",
    "a tunnel; a ruin",
    "a handshake; hands holding something; a person cooking; a person repairing something",
    "a haircut; a massage; bare feet; a swimmer; a dancer; a tattoo",
    "coral; a jellyfish; an octopus; a worm; an insect; an animal's mouth; tree bark; roots",
    "a title card; subtitles on a black screen; a web page; source code; a chart",
    "a table of numbers; motion blur; video noise; a video glitch; an overexposed picture",
    "a pixelated, heavily compressed video frame; cutting a cake",
)

# Chosen on the tuning half of `python -m benchmarks protection` (docs/benchmarks/concepts.md).
_SECOND = Calibration(
    number=2,
    plausible_odds=-3.5,
    rivals=tuple(phrase for line in _LOOK_ALIKES for phrase in line.split("; ")),
    doubt_tests=(DoubtTest(0.75, -4.5),),
    scene_doubt=3.0,
    event_doubt=0.15,
    talk_doubt=0.3,
    doubts_all_talk=False,
)

_ALL = (FIRST, _SECOND)
NEWEST = _ALL[-1]


def calibration_numbered(number: int) -> Calibration:
    if not 1 <= number <= len(_ALL):
        raise Refused(f"this library uses calibration {number}, which this Shotbase does not have")
    return _ALL[number - 1]
