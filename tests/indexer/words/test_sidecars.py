import os

from indexer.words.sidecars import language_in, sidecars_of


def beside(video):
    return {path.name for path in sidecars_of(video)}


def test_subtitles_go_to_the_video_that_they_name_most_fully(tmp_path):
    own = {"talk.srt", "TALK.de.VTT", "talk.mp4.ass", "talk.pt-BR.sdh.srt"}
    others = {"talk.intro.en.srt", "talk2.srt", "talk.2.srt", "talk.txt", "._talk.srt"}
    for name in ("talk.mp4", "talk.intro.mp4", *own, *others):
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "talk.fr.srt")

    assert beside(tmp_path / "talk.mp4") == own
    assert beside(tmp_path / "talk.intro.mp4") == {"talk.intro.en.srt"}


def test_letter_case_decides_between_videos_that_differ_in_nothing_else(tmp_path):
    for name in ("ward.mp4", "Ward.mp4", "Ward.srt"):
        (tmp_path / name).touch()

    assert (beside(tmp_path / "ward.mp4"), beside(tmp_path / "Ward.mp4")) == (set(), {"Ward.srt"})


def test_a_file_added_to_a_folder_that_was_listed_is_noticed(tmp_path):
    (tmp_path / "a.mp4").touch()
    os.utime(tmp_path, (0, 0))
    assert not beside(tmp_path / "a.mp4")

    (tmp_path / "a.srt").touch()

    assert beside(tmp_path / "a.mp4") == {"a.srt"}


def test_the_name_may_state_the_language():
    names = ["de.srt", "a.de.srt", "a.pt-BR.sdh.vtt", "a.forced.srt", "a.mp4.srt", "a.mkv.srt"]

    assert [language_in(name, "a.mp4") for name in names] == ["", "de", "pt-BR", "", "", ""]


def test_a_word_of_the_videos_title_is_no_language():
    names = ["Dr.No.srt", "dr.no.mp4.vtt", "Dr.No.sdh.srt", "Dr.No.de.srt", "other.no.srt"]

    assert [language_in(name, "Dr.No.mp4") for name in names] == ["", "", "", "de", "no"]
