"""An administrator corrects a video's boxes, and mutes a line of its transcript."""

import pytest
from playwright.sync_api import expect

from shotbase.v1.admin_pb2 import GetPolicyRequest
from shotbase.v1.masks_pb2 import ListBoxesRequest
from tests.support.masks import store_tracks


def test_stretching_and_clearing_boxes_and_muting_words(new_tab, server, lecture, student):
    store_tracks(server.library, lecture.id, faces=[(0, 29, 0.1, 0.2, 0.3, 0.6)])
    tab = new_tab()
    page = tab.page
    tab.sign_in("ada", at=f"videos/{lecture.id}?tab=masks")
    expect(page.locator(".boxes .detected")).to_have_count(1)
    area = page.locator(".boxes").bounding_box()

    def move_to(across, down):
        page.mouse.move(area["x"] + across * area["width"], area["y"] + down * area["height"])

    move_to(0.2, 0.4)
    page.mouse.down()
    move_to(0.5, 0.8)
    page.mouse.up()
    tab.button("Cover").click()
    expect(page.locator(".boxes .drawn")).to_have_count(1)
    tab.button("Clear").click()
    expect(page.locator(".boxes .cleared")).to_have_count(1)
    tab.check_access()

    drawn, clearing = server.admin.masks.ListBoxes(ListBoxesRequest(video=lecture.id)).corrections
    edges = drawn.box.left, drawn.box.top, drawn.box.right, drawn.box.bottom
    assert (edges, clearing.clears) == (pytest.approx((0.1, 0.2, 0.5, 0.8), abs=0.01), True)

    tab.link("Transcript").click()
    page.get_by_role("button", name="Mute: ").first.click()
    tab.field("student").first.check()
    tab.dialog.locator("[type=submit]").click()
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)

    rule = server.admin.admin.GetPolicy(GetPolicyRequest()).rules[-1]
    assert (rule.mask.video, rule.what, rule.roles) == (lecture.id, ["sound"], ["student"])
    assert rule.mask.start < rule.mask.end
    tab.open("admin/rules")
    tab.sees("get a mask on sound")
