from dataclasses import replace

import pytest
from sqlalchemy import delete, func, select

from catalog.schema.mined import runs
from catalog.schema.words import postings
from service.store.videos import delete_video
from service.store.words import load_tracks, words_version
from service.use_cases.mining.words import mine_words, words_are_due
from service.use_cases.sandbox import Work
from tests.support.jobs import ingest
from tests.support.videos import RED, write_shots
from tests.support.words import SENTENCE, SLIDE_SIZE, slide, spoken, srt


class Watched(Work):
    def __init__(self):
        self.told = []

    def progress(self, fraction):
        self.told.append(fraction)


def stored(library, video):
    with library.engine.connect() as connection:
        tracks = load_tracks(connection, video.id)
    return {t.key: t.problem or " ".join(line.text for line in t.lines) for t in tracks}


@pytest.fixture
def mine(library):
    def mine(video):
        assert words_are_due(library.engine, library.settings, video)
        mine_words(library.files, library.settings, video, Work())
        assert not words_are_due(library.engine, library.settings, video)
        return stored(library, video)

    return mine


@pytest.fixture
def silent(library, tmp_path):
    return ingest(library, write_shots(tmp_path / "talk.mp4", [RED], 4, rate=2)).video


def test_speech_and_slides_are_read_once_switched_on_and_only_full_subtitles_displace_speech(
    library, mine, tmp_path
):
    page = slide("Wound care", "- Clean the skin", "- Check for infection")
    path = write_shots(tmp_path / "a.mp4", [page], 4, size=SLIDE_SIZE, rate=4, sound=spoken(4, 1))
    video = ingest(library, path).video
    library.settings = replace(library.settings, speech=False, slides=False)
    assert mine(video) == {}

    library.settings = replace(library.settings, slides=True)
    assert list(mine(video)) == ["slides"]

    library.settings, work = replace(library.settings, speech=True), Watched()
    mine_words(library.files, library.settings, video, work)
    assert stored(library, video)["speech"] == SENTENCE
    assert work.told == sorted(work.told) != []

    (tmp_path / "a.forced.srt").write_bytes(srt((0, 1, "Bonjour")))
    assert list(mine(video)) == ["beside/a.forced.srt", "speech", "slides"]

    (tmp_path / "a.srt").write_bytes(srt((1, 4, "Written")))
    assert list(mine(video)) == ["beside/a.srt", "beside/a.forced.srt", "slides"]


def test_subtitle_files_are_followed_as_they_come_change_and_go(library, mine, silent, tmp_path):
    assert mine(silent) == {}
    (tmp_path / "Talk.EN.SRT").write_bytes(srt((1, 2, "first")))
    (tmp_path / "talk.vtt").write_text("not subtitles")
    assert mine(silent) == {
        "beside/Talk.EN.SRT": "first",
        "beside/talk.vtt": "talk.vtt: it holds no subtitles in SRT, WebVTT or ASS",
    }

    (tmp_path / "Talk.EN.SRT").write_bytes(srt((1, 2, "the second")))
    (tmp_path / "talk.vtt").unlink()

    assert mine(silent) == {"beside/Talk.EN.SRT": "the second"}


def test_mining_again_changes_nothing(library, mine, silent, tmp_path):
    (tmp_path / "talk.srt").write_bytes(srt((1, 2, "kept")))
    mine(silent)
    with library.engine.connect() as connection:
        before = words_version(connection)
        mine_words(library.files, library.settings, silent, Work())
        assert words_version(connection) == before


def test_the_subtitles_of_other_content_at_the_same_path_are_not_taken(
    library, mine, silent, tmp_path
):
    (tmp_path / "talk.srt").write_bytes(srt((1, 2, "kept")))
    mine(silent)

    (tmp_path / "talk.mp4").write_bytes(b"another film")
    (tmp_path / "talk.srt").write_bytes(srt((1, 2, "of another film")))
    mine_words(library.files, library.settings, silent, Work())

    assert stored(library, silent) == {"beside/talk.srt": "kept"}


def test_words_outlive_a_mining_run_and_go_with_the_video(library, mine, silent, tmp_path):
    (tmp_path / "talk.srt").write_bytes(srt((1, 2, "kept")))
    mine(silent)
    count = select(func.count()).select_from(postings)

    with library.engine.begin() as connection:
        connection.execute(delete(runs))
        assert connection.scalar(count) == 1
        delete_video(connection, silent.id)
        assert connection.scalar(count) == 0
