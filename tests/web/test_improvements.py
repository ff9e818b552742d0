from playwright.sync_api import expect

from tests.support.sights import RED_FLAG, add_sights, filer_of, make_it_a_first_release


def test_an_older_library_is_offered_its_improvements(library, student, new_tab):
    add_sights(library, "flags.mp4", [RED_FLAG] * 2)
    make_it_a_first_release(library)
    tab = new_tab()
    tab.sign_in("ada", at="admin/concepts")
    expect(tab.row("Mining again")).to_contain_text("for 8 seconds in 1 video")
    tab.check_access()

    tab.button("Adopt").click()
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("row", name="flags.mp4")).to_contain_text("+8 s")
    assert filer_of(library).stored.calibration == 1
    tab.button("Save").click()
    expect(tab.row("Newer thresholds")).to_have_count(0)
    assert filer_of(library).stored.calibration == 2

    tab.button("Mine again").click()
    tab.button("Queue the jobs").click()
    tab.sees("Queued 1 job")
