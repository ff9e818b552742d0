"""The reasons for an event, in plain words: "slides in 6 of 8 shots, one speaker"."""

from catalog.vocabulary import Event
from indexer.events.cues import Cue
from indexer.events.scene_facts import SceneFacts

_SIGNS = {
    Event.PRESENTATION: {
        Cue.SLIDE: "slides",
        Cue.LECTURER: "a lecturer",
        Cue.CLIP_ART: "clip art",
        Cue.SKETCH: "sketches",
        Cue.FACE: "faces",
    },
    Event.DIALOG: {Cue.FACE: "faces", Cue.CONVERSATION: "people in conversation"},
    Event.CLINICAL_OPERATION: {
        Cue.PROCEDURE: "a medical procedure",
        Cue.BLOOD: "blood-red regions",
        Cue.SKIN_CLOSE_UP: "skin in close-up",
        Cue.SCAN: "medical scans",
    },
}
_SIGNS[Event.OTHER] = {
    Cue.BLACK: "black frames",
    **{cue: name for signs in _SIGNS.values() for cue, name in signs.items()},
}


def evidence(event: Event, facts: SceneFacts) -> str:
    total = len(facts.shots)
    seen = [
        f"{name} in {count} of {total} shots" if total > 1 else name
        for cue, name in _SIGNS[event].items()
        if (count := facts.count(cue))
    ]
    if event is Event.DIALOG and facts.cuts_between_faces:
        seen.append("cuts back and forth")
    return ", ".join([*(seen or ["no picture cues"]), _voices(facts)])


def _voices(facts: SceneFacts) -> str:
    if len(facts.speakers) > 1:
        return f"{len(facts.speakers)} speakers" + (" taking turns" if facts.take_turns else "")
    if facts.speakers:
        return "one speaker"
    return "no speech" if facts.audible else "no sound"
