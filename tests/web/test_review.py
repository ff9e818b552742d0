import numpy as np
import pytest
from playwright.sync_api import expect

from catalog.schema.mined import keyframes
from service.store.transactions import changing_content
from service.store.videos import load_videos
from shotbase.v1.curation_pb2 import ListPinsRequest
from tests.support.planted_videos import numbered_video, plant
from tests.support.sights import CORNER, SURGERY, filer_of, sight
from tests.support.web_library import planted_shots


@pytest.fixture
def doubts(library, student, tmp_path):
    """Two videos of a forest. The last three shots of each have surgery in a corner."""
    filer = filer_of(library)
    shots = planted_shots([("nature/forest", "other")] * 4, 1)
    for index in range(2):
        vectors = np.tile(sight(filer, {"nature/forest": 0.1}), (4, 1))
        plant(library, numbered_video(index, f"{index}.mp4", shots), tmp_path, vectors)
    with changing_content(library.engine) as connection:
        rows = connection.execute(keyframes.select().where(keyframes.c.shot > 0)).mappings()
        inset = {"embedding": sight(filer, {SURGERY: 0.1}), "region": list(CORNER)}
        insets = [{**row, **inset, "position": 4 + row["position"]} for row in rows]
        connection.execute(keyframes.insert(), insets)
        for video in load_videos(connection).values():
            filer.refile(connection, video)


def test_a_double_click_judges_one_item_and_it_can_be_undone(server, new_tab, doubts):
    def pins():
        found = server.admin.curation.ListPins(ListPinsRequest()).pins
        return [(pin.video_name, pin.start, pin.end, pin.absent) for pin in found]

    tab = new_tab()
    tab.sign_in("ada", at="admin/review")
    expect(tab.cards).to_contain_text(["3 shots", "3 shots"])
    card, no = tab.cards.first, tab.button("No").first
    name = card.locator("strong").first.inner_text()
    expect(card.locator("img").first).to_have_js_property("naturalWidth", 80)
    picture, box = (card.locator(part).first.bounding_box() for part in ("img", ".region"))
    left, top = (box["x"] - picture["x"]), (box["y"] - picture["y"])
    assert (left / picture["width"], top / picture["height"]) == pytest.approx(CORNER[:2], abs=0.01)

    place = no.bounding_box()
    no.dblclick()
    expect(card).to_contain_text("Surgery is absent")
    tab.sees("1 item to review")
    assert no.bounding_box() == place
    tab.page.mouse.click(place["x"] + 5, place["y"] + 5)  # a slow second click
    tab.check_access()
    assert pins() == [(name, 1, 4, True)]

    tab.button("Undo").click()
    expect(card).not_to_contain_text("absent")
    assert pins() == []

    tab.button("Yes").first.click()
    tab.row("Surgery is present").get_by_role("button", name="Remove the pin").click()
    assert pins() == [(name, 1, 4, False)]
    tab.button("Remove").click()
    expect(card).not_to_contain_text("present")
    assert pins() == []
