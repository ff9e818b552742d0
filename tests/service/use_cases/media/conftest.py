import pytest

from catalog.vocabulary import Event
from tests.support.numbered_video import marked_sound, numbered
from tests.support.planted_videos import FRAMES, RATE, PlantedShot, PlantedVideo, id_of, plant
from tests.support.videos import write_video

POLICY = """
roles: [student, visitor]
rules:
  - {allow: all, roles: [student], level: export}
  - {allow: all, roles: [visitor], level: preview}
  - {deny: {concept: medicine}, roles: [student, visitor]}
"""


@pytest.fixture(scope="session")
def lecture(tmp_path_factory):
    """Its first shot dissolves from 0.8 s into the second, which is denied until 2 s."""
    content = write_video(
        tmp_path_factory.mktemp("lecture") / "lecture.mp4",
        numbered(FRAMES),
        rate=RATE,
        sound=marked_sound(4, [(0, 0.8), (2, 4)], 48_000),
        sound_rate=48_000,
        options={"x264-params": "bframes=3:b-adapt=0"},
    ).read_bytes()
    shots = [
        PlantedShot(id_of(content), 0.0, 1.0, "sport", Event.OTHER, blended=2),
        PlantedShot(id_of(content), 1.0, 2.0, "medicine/surgery", Event.OTHER),
        PlantedShot(id_of(content), 2.0, 3.0, "food", Event.OTHER),
        PlantedShot(id_of(content), 3.0, 4.0, "food", Event.DIALOG),
    ]
    return PlantedVideo("=Zoë's lecture, 1.mp4", content, tuple(shots))


@pytest.fixture
def source(server, lecture, tmp_path):
    """The lecture's file, once it is in the library."""
    server.apply(POLICY)
    return plant(server.library, lecture, tmp_path)


@pytest.fixture
def student(server, source):
    return server.user("ann", "student")
