"""Words for tests: a spoken sentence, drawn slides, and tracks stored without mining."""

from pathlib import Path

import cv2
import numpy as np

from catalog.words import Line, Origin, Track
from indexer.media.sound import read_sound
from indexer.words.passage_segment import pack
from indexer.words.passages import Passage
from service.store.passages import load_backlog, save_set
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
    """The bytes of a file with these (start, end, text), in seconds under a minute."""
    times = (f"00:00:{a:06.3f} --> 00:00:{b:06.3f}".replace(".", ",") for a, b, _ in cues)
    blocks = (f"1\n{when}\n{text}\n\n" for when, (*_, text) in zip(times, cues, strict=True))
    return "".join(blocks).encode()


def store_words(library, video_id, lines, origin=Origin.ADDED, name=""):
    with library.engine.begin() as connection:
        add_track(connection, video_id, Track(origin, name, [Line(*line) for line in lines]))


def plant_passages(library, video_id, lines, vectors):
    """For the track that `store_words` has just added: one for each line, with no model."""
    passages = [Passage(start, end, start, text) for start, end, text in lines]
    with library.engine.begin() as connection:
        [track_id] = load_backlog(connection, video_id).tracks
        texts = [passage.text for passage in passages]
        save_set(connection, video_id, track_id, texts, pack(passages, vectors))
