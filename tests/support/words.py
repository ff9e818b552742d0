"""Words for tests: a spoken sentence, drawn slides, and tracks stored without mining."""

from pathlib import Path

import cv2
import numpy as np

from catalog.words import Line, Origin, Track
from indexer.media.sound import read_sound
from service.store.words import add_track
from tests.support.videos import SOUND_RATE

SENTENCE = "The surgeon closes the wound with three stitches."
SLIDE_SIZE = (480, 270)


def spoken(seconds, *starts):
    """Silence, with `SENTENCE` (2.7 s, synthesised in Piper's LJSpeech voice) at each start."""
    [sentence] = read_sound(Path(__file__).with_name("sentence.ogg"), SOUND_RATE)
    sound = np.zeros(seconds * SOUND_RATE, np.float32)
    for start in starts:
        sound[start * SOUND_RATE :][: len(sentence)] = sentence
    return sound


def slide(*rows):
    picture = np.full((*SLIDE_SIZE[::-1], 3), 255, np.uint8)
    for number, row in enumerate(rows, 1):
        cv2.putText(
            picture, row, (30, 55 * number), cv2.FONT_HERSHEY_DUPLEX, 0.9, 0, 1, cv2.LINE_AA
        )
    return picture


def srt(*cues):
    """The bytes of a file with these (start, end, text), in whole seconds under a minute."""
    blocks = (f"1\n00:00:{a:02},000 --> 00:00:{b:02},000\n{text}\n\n" for a, b, text in cues)
    return "".join(blocks).encode()


def store_words(library, video_id, lines, origin=Origin.ADDED, name=""):
    with library.engine.begin() as connection:
        add_track(connection, video_id, Track(origin, name, [Line(*line) for line in lines]))
