"""The event of a scene: ClassMiner's rules (section 4.3), extended, and scored from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass

from catalog.vocabulary import Event
from indexer.calibrations import NEWEST, Calibration
from indexer.events.cues import HOLDS, Cue, ShotCues
from indexer.events.scene_facts import SceneFacts

_TEACHING = (Cue.SLIDE, Cue.LECTURER)
_DRAWINGS = (Cue.CLIP_ART, Cue.SKETCH)
_PEOPLE = (Cue.FACE, Cue.CONVERSATION)
_CLINICAL = (Cue.BLOOD, Cue.SKIN_CLOSE_UP, Cue.PROCEDURE, Cue.SCAN)
_TALK = frozenset({Event.PRESENTATION, Event.DIALOG})
_MONOLOGUE = 60.0  # seconds; whoever holds the floor this long may be giving a talk

_EVIDENCE_WORDS = {
    Event.PRESENTATION: {
        Cue.SLIDE: "slides",
        Cue.SCREEN: "a screen recording",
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
_EVIDENCE_WORDS[Event.OTHER] = {
    Cue.BLACK: "black frames",
    **{cue: name for signs in _EVIDENCE_WORDS.values() for cue, name in signs.items()},
}


@dataclass(frozen=True, slots=True)
class Verdict:
    event: Event
    confidence: float
    evidence: str
    possible: frozenset[Event]  # includes `event`
    talk: frozenset[Event]  # what a talking head in this scene may be part of


def judge_scene(
    shots: Sequence[ShotCues],
    before: Sequence[ShotCues] = (),
    after: Sequence[ShotCues] = (),
    calibration: Calibration = NEWEST,
) -> Verdict:
    """The best supported event of a scene's shots, or `other` if none holds.

    Scenes are found by their looks, which can part a lecturer from the slides or one side of a
    dialog from the other. So talking heads take the event that they continue in the scene
    `before` or `after`. The confidence and evidence are always the scene's own.
    """
    facts, neighbours = SceneFacts(shots), (SceneFacts(before), SceneFacts(after))
    support = _support(facts)
    event, whole = _best(support), facts
    if event is Event.OTHER and _talking_heads(facts) >= calibration.event_doubt:
        event, whole = _continued(facts, *neighbours)
    # Questions after a lecture are a dialog, and may still be part of the lecture.
    beside = {_best(_support(n)) for n in neighbours if n.speakers & facts.speakers}
    talk = _TALK - (_ruled_out(event, whole) - beside)
    if not calibration.doubts_all_talk:
        talk &= {event} | _signs_of_talk(facts, neighbours, calibration)
    doubts = _support(facts, talk).items()
    possible = frozenset(e for e, score in doubts if score >= _doubt(e, calibration)) | {event}
    return Verdict(event, round(support[event], 2), _evidence(event, facts), possible, talk)


def explain(event: Event, shots: Sequence[ShotCues]) -> tuple[float, str]:
    """The confidence and evidence that these shots alone give for a scene's stored event."""
    facts = SceneFacts(shots)
    return round(_support(facts)[event], 2), _evidence(event, facts)


def suggested_events(
    shot: ShotCues, talk: frozenset[Event] = _TALK, calibration: Calibration = NEWEST
) -> set[Event]:
    """What a shot may be by its cues in any keyframe, or as a talking head where `talk` goes on."""
    signs = {
        Event.PRESENTATION: _TEACHING,
        Event.DIALOG: (Cue.CONVERSATION,),
        Event.CLINICAL_OPERATION: _CLINICAL,
    }
    glimpsed = {
        event
        for event, cues in signs.items()
        if any(shot.peak.get(cue, 0) >= _doubt(event, calibration) for cue in cues)
    }
    is_talking = _talking_heads(SceneFacts([shot])) >= calibration.event_doubt
    return glimpsed | talk if is_talking else glimpsed


def _doubt(event: Event, calibration: Calibration) -> float:
    return calibration.talk_doubt if event in _TALK else calibration.event_doubt


def _continued(
    facts: SceneFacts, before: SceneFacts, after: SceneFacts
) -> tuple[Event, SceneFacts]:
    """The event that talking heads carry on from a scene beside them, and both scenes as one."""
    for neighbour, first, second in ((before, before, facts), (after, facts, after)):
        together = SceneFacts([*first.shots, *second.shots])
        same_voice = facts.speakers & neighbour.speakers
        same_view = {shot.view for shot in facts.shots} & {shot.view for shot in neighbour.shots}
        if (same_voice or same_view) and _best(_support(together)) is Event.DIALOG:
            return Event.DIALOG, together
        if same_voice and _best(_support(neighbour)) is Event.PRESENTATION:
            return Event.PRESENTATION, together
    return Event.OTHER, facts


def _signs_of_talk(
    facts: SceneFacts, neighbours: Sequence[SceneFacts], calibration: Calibration
) -> set[Event]:
    """What a scene's talking heads may be part of, on less evidence than the rules ask for."""
    # Without sound, nothing says that the scene beside it has other people.
    beside = [n for n in neighbours if n.speakers & facts.speakers or not facts.audible]
    signs = {_best(_support(neighbour)) for neighbour in beside}
    glimpses = (shot.score(*_TEACHING) for neighbour in beside for shot in neighbour.shots)
    is_near_teaching = max(glimpses, default=0) >= calibration.talk_doubt
    if is_near_teaching or facts.count(*_TEACHING, Cue.SCREEN) or facts.longest_turn >= _MONOLOGUE:
        signs.add(Event.PRESENTATION)
    if facts.may_be_answering:
        signs.add(Event.DIALOG)
    return signs


def _ruled_out(event: Event, facts: SceneFacts) -> set[Event]:
    """What a scene's talking heads are not, because it is so plainly `event`."""
    if event is Event.DIALOG:
        seen = facts.cuts_between_faces or facts.fills([Cue.CONVERSATION], 0.5) >= HOLDS
        if seen and facts.longest_turn < _MONOLOGUE:
            return {Event.PRESENTATION}
    elif event is Event.PRESENTATION:
        seen = facts.count(Cue.SLIDE, *_DRAWINGS) > 0 and not facts.cuts_between_faces
        if seen and len(facts.speakers) == 1:
            return {Event.DIALOG}
    return set()


def _best(support: dict[Event, float]) -> Event:
    return max(support, key=support.__getitem__)


def _support(facts: SceneFacts, talk: frozenset[Event] = _TALK) -> dict[Event, float]:
    """In the order that breaks ties. Talking heads lend a little to the events in `talk`."""
    support = {
        Event.CLINICAL_OPERATION: facts.fills(_CLINICAL, 1 / 3),  # silent, narrated or discussed
        Event.PRESENTATION: _presentation(facts),
        Event.DIALOG: _dialog(facts),
    }
    support |= {event: max(support[event], _talking_heads(facts)) for event in talk}
    return {**support, Event.OTHER: 1 - max(support.values())}


def _talking_heads(facts: SceneFacts) -> float:
    """Faces and speech may be part of a lecture or of a dialog, but alone they make neither."""
    return min(facts.fills(_PEOPLE, 0.5), 0.3) if facts.may_be_speaking else 0.0


def _presentation(facts: SceneFacts) -> float:
    """Mostly slides, a lecturer or a narrated screen; or one speaker, seen, who shows some."""
    shown = facts.fills((*_TEACHING, Cue.SCREEN) if facts.speakers else _TEACHING, 1 / 3)
    if facts.take_turns:
        return min(shown, 0.7)  # gives way to a dialog in front of a board
    presenter = any(s.shows(*_TEACHING, Cue.FACE) and not s.shows(*_DRAWINGS) for s in facts.shots)
    if len(facts.speakers) != 1 or not presenter:
        return shown
    aids = (*_TEACHING, *_DRAWINGS)
    enough = 0.05 if facts.count(Cue.FACE_CLOSE_UP) else 0.1  # the paper asks for a close-up
    return max(shown, min(facts.fills(aids, enough), facts.fills((*aids, Cue.FACE), 0.6)))


def _dialog(facts: SceneFacts) -> float:
    """People on screen, and the strongest sign that they answer one another."""
    faces = facts.fills(_PEOPLE, 0.5)
    together = facts.fills([Cue.CONVERSATION], 0.5)
    signs = (
        (facts.take_turns, min(faces, 0.95)),
        (len(facts.speakers) > 1, min(together, 0.85)),
        (facts.cuts_between_faces, min(faces, 0.75)),
        (facts.may_be_speaking, min(together, 0.6)),
    )
    return max((score for applies, score in signs if applies), default=0.0)


def _evidence(event: Event, facts: SceneFacts) -> str:
    """The reasons for an event, in plain words: "slides in 6 of 8 shots, one speaker"."""
    total = len(facts.shots)
    seen = [
        f"{name} in {count} of {total} shots" if total > 1 else name
        for cue, name in _EVIDENCE_WORDS[event].items()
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
