"""The player's own controls, and an export's progress."""

import threading

from playwright.sync_api import expect

from catalog.vocabulary import Event
from retrieval.media.export import Export
from tests.support.jobs import eventually
from tests.support.numbered_video import numbered
from tests.support.planted_videos import FRAMES, RATE, PlantedShot, PlantedVideo, id_of, plant
from tests.support.videos import write_video


def test_speed_volume_and_place_are_remembered_for_each_user(new_tab, lecture, student):
    tab = new_tab()
    page, video = tab.page, tab.page.locator("video")
    tab.sign_in(student, at=f"videos/{lecture.id}?t=12.1")
    tab.player_is("paused")
    page.get_by_role("slider", name="Position").fill("12.5")
    page.get_by_label("Speed").select_option("0.75")
    page.locator(".player").press("<")
    page.get_by_label("Volume").fill("0.25")
    page.keyboard.press("?")
    tab.check_access()
    tab.dialog.get_by_role("checkbox").press("Space")
    page.keyboard.press("Escape")
    page.get_by_role("main").press("<")  # which is now turned off
    expect(page.get_by_label("Quality")).to_have_count(0)  # there is nothing smaller

    tab.link("Basket").click()
    tab.sees("Nothing is picked yet")
    tab.link("Explore the library").click()
    tab.link("Continue watching").click()

    tab.player_is("paused")
    expect(page.locator(".clock")).to_contain_text("0:12 /")
    assert video.evaluate("video => [video.playbackRate, video.volume]") == [0.5, 0.25]
    assert set(page.evaluate("Object.keys(localStorage)")) == {
        f"player/{student}",
        "letter-keys-off",
    }


def test_it_begins_at_the_source_s_quality_and_offers_smaller_ones(
    new_tab, library, student, tmp_path
):
    content = write_video(tmp_path / "a.mp4", numbered(FRAMES, (640, 480)), rate=RATE).read_bytes()
    shot = PlantedShot(id_of(content), 0.0, 4.0, "sport", Event.OTHER)
    plant(library, planted := PlantedVideo("a.mp4", content, (shot,)), tmp_path)
    tab = new_tab(autoplay=True)
    video, quality = tab.page.locator("video"), tab.page.get_by_label("Quality")
    tab.sign_in(student, at=f"videos/{planted.id}")

    expect(video).to_have_js_property("videoHeight", 480)
    expect(video).to_have_js_property("played.length", 1)  # with no click
    expect(quality.locator("option")).to_have_text(["Auto", "480p", "360p"])
    tab.check_access()
    quality.select_option("360p")
    video.evaluate("video => { video.loop = true; return video.play(); }")
    expect(video).to_have_js_property("videoHeight", 360)


def test_an_export_shows_its_progress_and_cancelling_stops_it(new_tab, lecture, monkeypatch):
    write, stopped = Export.write, threading.Event()

    def stuck_halfway(export, *arguments):
        try:
            step = next(s for s in write(export, *arguments))
            while not stopped.wait(0.05):
                yield step._replace(play=step.play._replace(end=12.0))
        finally:
            stopped.set()

    monkeypatch.setattr(Export, "write", stuck_halfway)
    tab = new_tab()
    tab.sign_in("ada", at=f"videos/{lecture.id}")
    tab.button("Export").click()
    tab.button("Save").click()

    expect(tab.dialog.get_by_role("progressbar")).to_have_js_property("value", 0.5)
    tab.button("Cancel").click()

    eventually(stopped.is_set)
    expect(tab.page.locator(".notices")).to_be_empty()
