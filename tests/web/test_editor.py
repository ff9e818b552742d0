"""An administrator corrects words and chapters, and a viewer chooses a language."""

from playwright.sync_api import expect

from shotbase.v1.editor_pb2 import ReplaceTermRequest
from shotbase.v1.words_pb2 import AddSubtitlesRequest
from tests.support.web_library import MARKUP, words_of
from tests.support.words import srt


def test_correcting_lines_naming_chapters_and_choosing_a_language(new_tab, server, lecture):
    german = {"name": "lecture.de.srt", "content": srt((0, 24, "Guten Tag"))}
    server.admin.words.AddSubtitles(AddSubtitlesRequest(video=lecture.id, **german))
    tab = new_tab()
    page = tab.page
    lines, words = page.get_by_label("Lines"), page.get_by_label("Words", exact=True)
    tab.sign_in("ada", at=f"videos/{lecture.id}")

    tab.button("Add a chapter").click()
    tab.field("Title").fill(MARKUP)
    tab.field("Start").fill("0:00")
    tab.button("Save").click()
    expect(page.locator(".chapter-bar")).to_have_text(MARKUP)
    tab.check_access()

    tab.button("Captions").click()
    tab.link("Editor").click()
    lines.get_by_text(words_of(0)).dblclick()
    words.fill("the cystic duck")
    page.get_by_label("End", exact=True).fill("0:01.5")
    server.admin.editor.ReplaceTerm(ReplaceTermRequest(term="sentence 0", replacement="theirs"))
    tab.button("Save").click()
    tab.sees("Someone has changed this line to “theirs")
    tab.button("Save").dispatch_event("click", {"detail": 2})  # the late half of a double click
    tab.expect_refusals(409)
    lines.get_by_text(words_of(2)).click()
    expect(words).to_have_value("the cystic duck")
    tab.check_access()
    words.press("Enter")
    expect(lines).to_contain_text("the cystic duck")

    tab.button("Replace a term").click()
    tab.field("Term").fill("duck")
    tab.field("Replacement").fill("duct")
    tab.button("Find").click()
    tab.sees("1 place of 1 video")
    tab.button("Replace").click()
    expect(page.locator("track")).to_have_js_property("track.cues.0.text", "the cystic duct")
    expect(page.locator("track")).to_have_js_property("track.cues.0.endTime", 1.5)

    page.get_by_label("Language of the captions").select_option(label="German · lecture.de.srt")
    page.reload()
    expect(page.locator("track")).to_have_js_property("track.cues.0.text", "Guten Tag")
    tab.button("Remove the track").click()
    tab.button("Remove").click()
    expect(lines).to_contain_text("Guten Tag")
    page.go_back()
    expect(page.get_by_role("region", name="Chapters")).to_contain_text(MARKUP)
    tab.link("Transcript").click()
    tab.button("Save the transcript").click()
    assert tab.saved_by("Save") == german["content"]
