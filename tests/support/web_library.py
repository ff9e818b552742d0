"""A small library whose shots, frames and words are all known, for the tests of the web page."""

from dataclasses import replace

from sqlalchemy import update

from catalog.schema.mined import shots as shot_rows
from catalog.words import Line, Origin, Track
from service.store.transactions import changing_content
from service.store.videos import update_video
from service.store.words import add_track
from tests.support.numbered_video import numbered
from tests.support.planted_videos import RATE, PlantedShot, PlantedVideo, id_of, plant
from tests.support.videos import SIZE, write_video

MARKUP = "<img src=x onerror=alert(1)>"
SHOT_SECONDS = 2
FRAMES_PER_SHOT = SHOT_SECONDS * RATE
SURGERY = 1  # the position of the lecture's one shot of surgery
LECTURE = [
    ("education", "presentation"),
    ("medicine/surgery", "clinical_operation"),
    ("education", "presentation"),
    *[("nature/animals", "other")] * 6,
    *[("nature/forest", "dialog")] * 3,
]


def planted_shots(labels, seconds, video=0):
    """One for each concept and event. Neighbours look alike, so that skims leave some out."""
    return tuple(
        PlantedShot(video, row * seconds, (row + 1) * seconds, concept, event, look=row // 3)
        for row, (concept, event) in enumerate(labels)
    )


def plant_lecture(library, folder):
    """The only video so far, in MPEG-4 Part 2, which browsers do not decode.

    Every frame shows its number, and every scene is one group.
    """
    frames = numbered(len(LECTURE) * FRAMES_PER_SHOT)
    content = write_video(folder / "lecture.avi", frames, rate=RATE, codec="mpeg4").read_bytes()
    video_id = id_of(content)
    shots = planted_shots(LECTURE, SHOT_SECONDS, video_id)
    video = PlantedVideo(f"={MARKUP}.avi", content, shots)
    plant(library, video, folder)
    lines = [Line(s.start + 0.1, s.end - 0.1, words_of(row)) for row, s in enumerate(shots)]
    with changing_content(library.engine) as connection:
        update_video(connection, video_id, duration=shots[-1].end, width=SIZE[0], height=SIZE[1])
        connection.execute(update(shot_rows).values(group=shot_rows.c.scene))
        add_track(connection, video_id, Track(Origin.ADDED, "lecture.srt", lines))
    return video


def words_of(row):
    return f"{'scalpel' if row == SURGERY else 'sentence'} {row} {MARKUP}"


def doubtful(shots, concept):
    return tuple(replace(shot, may_show=frozenset([concept])) for shot in shots)
