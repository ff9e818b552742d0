"""The SphereBrowser, as a student who may not see surgery."""

import csv
import re

from playwright.sync_api import expect

from shotbase.v1.threads_pb2 import GetNeighbourhoodRequest
from tests.support.web_library import SURGERY


def test_following_threads_and_logging_the_picks(new_tab, server, lecture, student):
    tab = new_tab()
    page, ids = tab.page, [shot.id for shot in lecture.shots]
    sphere = page.get_by_role("region", name="SphereBrowser")

    def is_at(shot_id):
        expect(sphere).to_have_attribute("data-centre", shot_id)
        expect(sphere).to_have_attribute("aria-busy", "false")

    def tile(column, row):
        return sphere.locator(f"[data-column='{column}'][data-row='{row}']")

    tab.sign_in(student, at=f"threads?shot={ids[0]}")
    is_at(ids[0])
    expect(tile(1, 0)).to_have_attribute("data-shot", ids[2])
    expect(sphere.locator(f"[data-shot='{ids[SURGERY]}']")).to_have_count(0)
    assert tile(0, 0).bounding_box()["width"] > 1.5 * tile(1, 0).bounding_box()["width"]
    expect(page.locator(".extra-frames img")).to_have_count(4)
    tab.check_access()

    with tab.holding("**/GetNeighbourhood*"):
        for _ in range(6):
            page.keyboard.press("ArrowRight")
        expect(sphere).to_have_attribute("data-centre", ids[5])  # four steps needed no answer
    is_at(ids[7])  # and the other two were not lost
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile(f"shot={ids[7]}"))

    tab.link("Looks").click()
    expect(tab.link("Looks")).to_have_attribute("aria-current", "true")
    is_at(ids[7])
    [column] = server.admin.threads.GetNeighbourhood(
        GetNeighbourhoodRequest(shot_id=ids[7], kind="visual", across=0, down=1),
        metadata=[("shotbase-as", student)],
    ).columns
    [neighbour] = column.after or column.before
    page.keyboard.press("ArrowDown" if column.after else "ArrowUp")
    is_at(neighbour.shot_id)
    tab.button("Pick").click()
    tile(0, -1 if column.after else 1).click()
    is_at(ids[7])
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(rf"videos/{lecture.id}\?t=14"))

    tab.link("Basket 2").click()
    log = csv.DictReader(tab.exported_as("csv").decode().splitlines())
    assert [(row["shot_id"], row["thread"]) for row in log] == [
        (ids[7], "time"),
        (neighbour.shot_id, "visual"),
    ]
