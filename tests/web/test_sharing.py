from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from acl.revocation import end_credentials
from acl.tokens import list_tokens
from acl.users import add_user
from tests.support.browsers import password_hash
from tests.support.web_library import MARKUP
from tests.web.conftest import POLICY

WITH_LECTURERS = POLICY.replace("{student: {}}", "{student: {}, lecturer: {shares: yes}}")


@contextmanager
def course_site(folder):
    """Its origin. By the name localhost, it is another site than 127.0.0.1."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


@pytest.fixture
def lee(server, student, lecture, new_tab):
    """The tab of a lecturer, who may play everything and make links."""
    server.apply(WITH_LECTURERS + "  - {allow: all, roles: [lecturer]}")
    with server.library.engine.begin() as connection:
        add_user(connection, "lee", ["lecturer"], password_hash())
    tab = new_tab()
    tab.sign_in("lee", at=f"videos/{lecture.id}")
    return tab


def fill(tab, **fields):
    for label, text in fields.items():
        tab.field(label).fill(text)


def test_a_playlist_is_made_ordered_shared_and_played_without_its_hidden_clip(lee, new_tab):
    clips = [("0:08.5", "9", "Last"), ("2.2", "3", "Scalpel"), ("0:00", "0:00.5", MARKUP)]
    for start, end, note in clips:
        lee.button("Add to a playlist").click()
        fill(lee, From=start, To=end, Note=note, **{"Title": "Week 1"} if note == "Last" else {})
        lee.button("Add").click()
        expect(lee.dialog).to_have_count(0)
    lee.link("Playlists").click()
    lee.link("Week 1").click()
    notes = lee.page.locator(".clips li > button > span")
    lee.button("Move up").nth(2).click()
    expect(notes).to_have_text(["Last", MARKUP, "Scalpel"])
    lee.button("Move down").first.click()
    expect(notes).to_have_text([MARKUP, "Last", "Scalpel"])
    lee.button("Edit the clip").nth(1).click()
    fill(lee, To="10")
    lee.button("Save").click()
    expect(lee.dialog).to_have_count(0)
    lee.button("Title and roles").click()
    lee.field("student").check()
    lee.button("Save").click()
    lee.sees("shared with student")
    lee.check_access()

    sam = new_tab(autoplay=True, viewport={"width": 390, "height": 800})
    sam.sign_in("sam", at="playlists")
    expect(sam.row("Week 1").get_by_role("cell")).to_have_text(
        ["Week 1", "lee", "you", "2", "0:02"]
    )
    sam.link("Week 1").click()
    expect(sam.page.locator(".clips li > button > span")).to_have_text([MARKUP, "Last"])
    expect(sam.button("Edit the clip")).to_have_count(0)
    sam.check_access()
    sam.button("Play").click()
    expect(sam.page.locator(".clips [aria-current=true]")).to_contain_text("Last")
    expect(sam.page.locator("video")).to_have_js_property("ended", True)
    frames = sam.frames_until_the_end()
    assert frames
    assert set(frames) <= set(range(85, 100))

    sam.link("In its video, at 0:08").click()
    sam.page.locator(".current-shot [aria-pressed]").click()
    sam.open("basket")
    expect(sam.page.locator(".shot-row")).to_have_count(1)
    sam.button("Add to a playlist").click()
    fill(sam, Title="Revision")
    sam.button("Add").click()
    sam.sees("Added to Revision.")


def test_a_link_plays_in_a_listed_sites_page_and_no_other_until_it_is_revoked(
    server, lee, new_tab, tmp_path
):
    with course_site(tmp_path) as listed, course_site(tmp_path) as unlisted:
        server.library.settings = replace(server.library.settings, embed_origins=(listed,))
        lee.page.reload()
        lee.button("Share").click()
        fill(lee, From="0:05", To="0:08", Title=f'">{MARKUP}', Password="open sesame")
        lee.button("Create the link").click()
        address, code = (lee.field(f).input_value() for f in ("Address", "Code for a course page"))
        lee.button("Done").click()
        head = '<!doctype html><link rel="icon" href="data:,">'
        (tmp_path / "index.html").write_text(head + code)
        (tmp_path / "whole.html").write_text(f'{head}<iframe src="{server.url}/"></iframe>')

        visitor, requests = new_tab(autoplay=True), []
        visitor.page.on("request", requests.append)
        for page in (unlisted, f"{listed}/whole.html"):
            with visitor.page.expect_console_message(lambda told: "frame-ancestors" in told.text):
                visitor.page.goto(page)
            expect(visitor.page.frame_locator("iframe").get_by_label("Password")).to_have_count(0)
        visitor.page.goto(listed)
        visitor.faults.clear()

    frame = visitor.page.frame_locator("iframe")
    frame.get_by_label("Password").fill("open sesame")
    frame.get_by_role("button", name="Watch").click()
    expect(frame.locator("video[poster^='data:image/jpeg']")).to_be_visible()
    frame.get_by_role("button", name="Play").click()
    expect(frame.locator("video")).to_have_js_property("ended", True)
    frames = visitor.frames_until_the_end(frame)
    assert frames
    assert set(frames) <= set(range(50, 80))
    expect(frame.locator("track")).to_have_count(1)
    secret = address.partition("#")[2]
    sent = [(one.url.partition("#")[0], one.headers.get("referer")) for one in requests]
    assert secret not in str(sent)

    lee.link("Playlists").click()
    lee.link("Share links").click()
    expect(lee.button("Revoke")).to_be_visible()
    with server.library.engine.begin() as connection:
        end_credentials(connection, "lee", kept_token=list_tokens(connection, "lee")[0].id)
    lee.page.reload()
    lee.button("Resume").click()
    lee.dialog.get_by_role("button", name="Resume").click()
    expect(lee.button("Resume")).to_have_count(0)
    lee.check_access()
    lee.button("Revoke").click()
    lee.dialog.get_by_role("button", name="Revoke").click()
    lee.sees("No links")
    visitor.page.goto(address)
    visitor.sees("This link does not work")
    visitor.check_access()
    visitor.expect_refusals(404)
