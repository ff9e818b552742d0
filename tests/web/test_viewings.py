import csv

from playwright.sync_api import expect

from tests.support.web_library import LECTURE, SHOT_SECONDS


def test_an_admin_sees_which_seconds_a_student_played(new_tab, lecture, student):
    player = new_tab()
    player.sign_in(student, at=f"videos/{lecture.id}")
    player.player_is("paused")
    assert player.frames_until_the_end()

    tab = new_tab()
    tab.sign_in("ada", at="admin/usage")
    expect(tab.row(lecture.name)).to_contain_text(f"0:{(len(LECTURE) - 1) * SHOT_SECONDS}")
    tab.check_access()
    tab.link("Who").click()
    expect(tab.row(student)).to_contain_text("0:00\N{EN DASH}0:02")
    tab.check_access()

    [row] = csv.DictReader(tab.saved_by("Save as CSV").decode("utf-8-sig").splitlines())
    assert (row["user"], row["video"]) == (student, f"'{lecture.name}")
    assert row["ranges"] == "0 to 2; 4 to 24"  # all but the surgery
