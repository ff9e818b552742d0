"""What is left of a shot's event under a mask. Events are indices in `EVENTS`."""

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import EVENTS, Event
from indexer.concepts.encoder import Encoder
from indexer.events.cues import HOLDS
from indexer.events.keyframe_cues import MEDICAL, PEOPLE, prompt_scores

_OTHER = EVENTS.index(Event.OTHER)
_BY_VOICES = [EVENTS.index(Event.PRESENTATION), EVENTS.index(Event.DIALOG)]
_LOOKS = {  # classes of prompts.yaml
    Event.PRESENTATION: (*PEOPLE, "slide", "screen", "clip_art", "sketch"),
    Event.DIALOG: PEOPLE,
    Event.CLINICAL_OPERATION: (*MEDICAL, "scan"),
}


def unheard_events(events: Ints, is_muted: Mask) -> Ints:
    """Voices tell a presentation from a dialog, so a muted shot is neither."""
    return np.where(is_muted & np.isin(events, _BY_VOICES), _OTHER, events)


def visible_event(event: int, embeddings: Floats, encoder: Encoder) -> int:
    """The same if one of the masked keyframes (k, d) still looks like it, and else `other`."""
    if event == _OTHER or not len(embeddings):
        return _OTHER
    scores = prompt_scores(embeddings, encoder)
    looks = np.sum([scores[name] for name in _LOOKS[EVENTS[event]]], axis=0)
    return event if looks.max() >= HOLDS else _OTHER
