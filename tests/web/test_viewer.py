"""The whole work of a student, who may not see surgery."""

import csv
import re
from io import BytesIO
from zipfile import ZipFile

from playwright.sync_api import expect

from acl.audit import AuditFilter, read_entries
from benchmarks.chromium import sign_in
from service.use_cases.mining.passages import Renewal
from service.use_cases.sandbox import Work
from shotbase.v1.library_pb2 import GetVideoRequest
from shotbase.v1.words_pb2 import AddSubtitlesRequest
from tests.support.browsers import PASSWORD, PHONE, Tab
from tests.support.numbered_video import play
from tests.support.planted_videos import numbered_video, plant
from tests.support.web_library import FRAMES_PER_SHOT, MARKUP, SURGERY, planted_shots, words_of
from tests.support.words import srt, store_words

TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}
WITHHELD = "0:02\N{EN DASH}0:04 is not open to you"


def test_signing_in_searching_and_saving_a_basket(new_tab, library, lecture, student):
    tab = new_tab()
    page, ids = tab.page, [shot.id for shot in lecture.shots]

    def card(row):
        return page.locator(f"[data-shot='{ids[row]}']")

    tab.open()
    sign_in(page, student, "a wrong password")
    tab.sees("The name or the password is wrong")
    tab.expect_refusals(401)
    tab.check_access()
    sign_in(page, student, PASSWORD)

    expect(tab.cards).to_have_count(11)
    assert set(tab.shot_ids()) == set(ids) - {ids[SURGERY]}
    assert page.evaluate("document.cookie") == ""
    expect(page.get_by_text(re.compile("Medicine|Clinical|Admin"))).to_have_count(0)
    expect(tab.cards.first).to_contain_text(MARKUP)
    tab.check_access()
    tab.cards.first.hover()
    expect(tab.cards.first.locator(".preview img:visible")).to_have_attribute(
        "src", re.compile("position=0.3")
    )

    facets = page.get_by_role("navigation", name="Concepts and filters")
    facets.get_by_role("link", name="Nature 9").click()
    facets.get_by_role("link", name="Dialog 3").click()
    page.reload()
    expect(tab.cards).to_have_count(3)
    tab.button("More filters").click()
    tab.field("Shortest shot").fill("1:75")
    expect(tab.field("Shortest shot")).to_have_js_property("validity.valid", False)
    tab.field("Shortest shot").fill("1:30")
    tab.button("Filter").click()
    tab.sees("At least 90 s")
    tab.link("Clear the filters").click()
    tab.open("?from=yesterday")
    tab.sees("“from=yesterday” cannot be read")
    tab.link("Aired from").click()

    search = page.get_by_role("searchbox")
    page.keyboard.press("/")
    page.keyboard.type("scalpel\n")
    tab.sees("No shot matches")
    expect(page.get_by_role("status").filter(has_text="0 shots")).to_be_visible()
    library.audit.flush()
    with library.engine.connect() as connection:
        assert len(read_entries(connection, AuditFilter(containing="scalpel"), 10)) == 1
    search.fill("sentence 9")
    search.press("Enter")
    expect(card(9).locator("q")).to_contain_text(words_of(9))
    expect(card(9).locator("mark").first).to_contain_text("sentence")
    expect(card(9)).to_contain_text("Said at 0:18")
    card(9).get_by_role("button", name="Keep").click()
    card(9).get_by_role("link", name="More like this").click()
    tab.sees("More like this shot")
    expect(tab.cards).to_have_count(11)
    assert set(tab.shot_ids()[:3]) == set(ids[9:])
    card(0).get_by_role("button", name="Keep").click()
    card(10).get_by_role("button", name="Wrong").click()
    expect(tab.cards).to_have_count(10)
    tab.sees("1 marked wrong")
    tab.check_access()

    tab.link("Basket 2").click()
    tab.sees("You may not export the footage of 1")
    tab.check_access()
    log = list(csv.DictReader(tab.exported_as("csv").decode().splitlines()))
    assert [(row["shot_id"], row["thread"]) for row in log] == [(ids[i], "search") for i in (9, 0)]
    assert log[0]["video"] == f"'{lecture.name}"
    clips = ZipFile(BytesIO(tab.exported_as("zip")))
    [clip] = [name for name in clips.namelist() if name.endswith(".mp4")]
    assert play(clips.read(clip)).numbers == list(range(180, 200))
    tab.button("Export").click()
    tab.field("Format").select_option("trec")
    tab.field("Topic").fill("149")
    assert tab.saved_by("Save").decode().startswith(f"149 Q0 {ids[9]} 1 ")

    tab.open("admin/audit")
    tab.sees("This page needs the admin role")
    tab.button(student).click()
    tab.field("Current password").fill(PASSWORD)
    for label in ("New password", "New password again"):
        tab.field(label).fill("a password of my own")
    tab.button("Change it").click()
    tab.sees("Your password is changed")

    other = Tab(page.context, tab.url)
    other.open("basket")
    expect(other.page.locator(".shot-row")).to_have_count(2)
    other.button("Sign out").click()
    other.sees("forgets your 2 picked shots")
    other.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    sign_in(other.page, "ada", PASSWORD)
    expect(tab.button("ada")).to_be_visible()
    expect(tab.link("Basket")).to_have_text("Basket")
    other.page.close()

    expect(tab.link("Settle doubts")).to_contain_text("Nothing is waiting")
    tab.settles()
    page.route("**/ListVideos*", lambda route: route.abort(), times=1)
    tab.link("Videos").click()
    tab.sees("No connection")
    page.context.clear_cookies()
    tab.button("Try again").click()
    tab.sees("Your sign-in has ended")
    sign_in(page, student, "a password of my own")
    expect(tab.button(student)).to_be_visible()
    tab.expect_refusals(401)
    tab.faults[:] = [fault for fault in tab.faults if "ERR_FAILED" not in fault]


def test_collecting_every_hit_without_waiting_for_counts(new_tab, library, lecture, tmp_path):
    shots = planted_shots([("nature/forest", "other")] * 1100, seconds=1)  # past one page
    wood = numbered_video(0, "wood.mp4", shots)
    plant(library, wood, tmp_path)
    tab = new_tab()
    page = tab.page
    page.route("**/*.jpg*", lambda route: route.fulfill(status=204))
    with tab.holding("**/Search", lambda request: request.post_data_json.get("onlyCounts")):
        tab.sign_in("ada", at="?concept=nature/forest")
        expect(tab.cards).to_have_count(24)
    tab.sees("1,103 shots")

    tab.button("Show more").click()
    expect(tab.cards.nth(47)).to_be_attached()
    tab.cards.nth(47).scroll_into_view_if_needed()
    far = tab.cards.nth(50).get_by_role("link").first  # which scrolling alone has brought
    far.click()
    expect(page.get_by_role("region", name="Player")).to_be_visible()
    page.go_back()
    expect(far).to_be_focused()
    expect(far).to_be_in_viewport()
    page.get_by_role("searchbox").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    expect(tab.cards).to_have_count(24)

    tab.button("Add all to the basket").click()
    tab.link("Basket 1,103").click()
    expect(page.locator("tbody tr")).to_have_count(100)
    tab.button("Sort by video and time").click()
    log = csv.DictReader(tab.exported_as("csv").decode().splitlines())
    assert [row["shot_id"] for row in log] == [shot.id for shot in lecture.shots[9:] + wood.shots]

    tab.open(f"?video={lecture.id}")
    tab.button("Followed by").click()
    tab.field("Followed by").fill("scalpel")
    tab.field("Within").fill("0")
    tab.button("Filter").click()
    expect(tab.cards).to_contain_text(["Then Surgery, at 0:02"])
    assert tab.shot_ids() == [lecture.shots[SURGERY - 1].id]
    tab.sees(f"In {lecture.name}")


def test_watching_skimming_and_a_revocation(new_tab, server, lecture, student):
    tab = new_tab(color_scheme="dark", **TABLET)
    page = tab.page
    player, position = page.get_by_role("region", name="Player"), page.get_by_label("Position")

    def pause_at(shot):
        tab.player_is("paused")
        page.locator(".group button").nth(shot).click()

    def shots_played():
        return {number // FRAMES_PER_SHOT for number in tab.frames_until_the_end()}

    tab.sign_in(student, at="videos")
    expect(tab.cards).to_contain_text("11 shots")
    tab.check_access()
    for address in ("**/playlist.m3u8*", "**/0-*.ts*"):  # a busy server is asked again
        page.route(address, lambda route: route.fulfill(status=429), times=1)
    tab.cards.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(lecture.name)
    pause_at(1)
    expect(player.get_by_role("status")).to_have_text(WITHHELD)
    expect(page.locator(".outline .withheld")).to_have_text(WITHHELD)
    legend = page.get_by_role("list", name="Colours of the bar").get_by_role("listitem")
    expect(legend).to_contain_text(["Presentation", "Dialog", "Other", "Not open to you"])
    pause_at(0)
    tab.expect_refusals(429)
    tab.check_access()
    assert shots_played() == set(range(12)) - {SURGERY}

    outline = server.admin.library.GetVideo(
        GetVideoRequest(video=lecture.id), metadata=[("shotbase-as", student)]
    ).outline
    skimmed = {int(outline.shots[index].start) // 2 for index in outline.skims[3].shots}
    for level in (2, 3, 4):
        page.get_by_role("main").press("ArrowUp")
        expect(page.locator(".skims [aria-pressed=true]")).to_contain_text(f"{level} ")
    pause_at(outline.skims[3].shots[0])
    assert shots_played() == skimmed
    assert len(skimmed) < 8

    tab.button("Export").click()
    assert play(tab.saved_by("Save")).numbers == list(range(180, 240))

    page.get_by_role("button", name="1 All shots").click()
    pause_at(0)
    tab.link("Transcript").click()
    expect(page.locator(".transcript li")).to_have_count(12)
    expect(page.locator(".transcript li").nth(SURGERY)).to_have_text(WITHHELD)
    bar = position.bounding_box()
    page.mouse.move(bar["x"] + 5, bar["y"] + 10)
    page.mouse.down()
    page.mouse.move(bar["x"] + bar["width"] * 15 / 24, bar["y"] + 10)
    page.mouse.up()
    expect(page.locator(".transcript [aria-current=true]")).to_contain_text(words_of(7))
    expect(page).to_have_url(re.compile(r"[?&]t=1[45]\."))
    tab.button("Captions").click()
    expect(page.locator("track")).to_have_js_property("track.cues.length", 11)
    tab.check_access()

    page.get_by_role("main").press("ArrowLeft")  # the address does not follow, as when it plays
    expect(page.locator(".clock")).to_contain_text(re.compile("^0:(09|10)"))
    page.reload()
    expect(page.locator(".clock")).to_contain_text(re.compile("^0:(09|10)"))
    tab.open("videos")
    tab.cards.get_by_role("link").click()
    pause_at(0)
    server.apply("roles: {student: {}}")
    page.get_by_role("main").press("k")  # if a segment was refused already, Play is disabled
    tab.sees("What you may see of this video has changed")
    expect(page.locator("video")).to_have_js_property("readyState", 0)
    tab.button("Load it again").click()
    tab.sees("Not found, or not open to you")
    tab.expect_refusals(404)
    tab.link("Explore").click()
    tab.sees("Nothing is open to you yet")


def test_a_phone_s_basket_a_missing_file_and_a_late_pause(new_tab, server, lecture, tmp_path):
    lines = srt((5, 6.5, "across the cut"), (9, 9.5, "across the room"), (21, 22, "cut across"))
    server.admin.words.AddSubtitles(
        AddSubtitlesRequest(video=lecture.id, name="b.srt", content=lines)
    )
    tab = new_tab(viewport=PHONE, has_touch=True)
    tab.sign_in("ada", at='?q="across the"')
    expect(tab.cards).to_have_count(2)
    tab.button("Add all to the basket").tap()
    tab.link("Basket 2").tap()
    tab.button("Sort by video and time").tap()
    remove = tab.button("Take out of the basket")
    remove.last.scroll_into_view_if_needed()
    assert tab.page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")
    remove.last.click()
    expect(remove).to_have_count(1)
    tab.second_click(remove)
    tab.check_access()
    assert play(tab.exported_as("mp4")).numbers == list(range(40, 65))
    remove.tap()

    [file] = tmp_path.glob("source-*")
    away = file.rename(tmp_path / "away")
    tab.open(f"videos/{lecture.id}")
    expect(tab.page.locator(".curtain")).to_contain_text("is missing or has changed")
    away.rename(file)
    tab.button("Load it again").tap()
    tab.player_is("paused")

    tab.page.locator("video").evaluate("""video => {
      location.hash = "#/basket";
      video.dispatchEvent(new Event("pause"));
    }""")

    tab.sees("Nothing is picked yet")
    tab.expect_refusals(503)


def test_a_hit_by_meaning_shows_its_sentence(new_tab, library, lecture, student):
    sentence, video_id = "Insulin lowers the sugar in the blood.", int(lecture.id, 16)
    store_words(library, video_id, [(18.5, 19.5, sentence)])
    Renewal(library.engine, video_id).run(library.settings.models, Work())
    tab = new_tab()
    tab.open()
    sign_in(tab.page, student, PASSWORD)

    tab.page.get_by_role("searchbox").fill("which hormone reduces glucose levels")
    tab.page.get_by_role("searchbox").press("Enter")

    expect(tab.cards.first.locator("q")).to_have_text(sentence)
