"""The whole work of an administrator."""

import re
from base64 import b64encode
from dataclasses import replace

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from service.use_cases.sandbox import Sandbox
from service.worker.worker import Worker
from shotbase.v1.admin_pb2 import AddRoleRequest, AddRuleRequest, GetPolicyRequest
from shotbase.v1.curation_pb2 import AddPinRequest, ListPinsRequest
from tests.support.planted_videos import numbered_video, plant
from tests.support.videos import scenery, write_shots
from tests.support.web_library import MARKUP, SURGERY, doubtful, planted_shots

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), c => c.charCodeAt(0))], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop(tab, path):
    tab.page.evaluate(DROP, [path.name, b64encode(path.read_bytes()).decode()])


def save_after_the_dry_run(tab, effect):
    expect(tab.button("Save")).to_have_count(0)
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("row", name="student").first).to_contain_text(effect)
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)


@pytest.fixture
def worker(library):
    library.settings = replace(library.settings, speech=False, slides=False, threads=1)
    with Worker(library, sandbox=Sandbox(niceness=0)):
        yield


@pytest.mark.usefixtures("worker")
def test_uploading_finding_by_example_and_deleting(new_tab, server, tmp_path):
    tab = new_tab(locale="en-US", timezone_id="America/Los_Angeles")
    page, picture, notes = tab.page, tmp_path / "still.png", tmp_path / "notes.mp4"
    video = write_shots(tmp_path / "walk.mp4", [scenery(1), scenery(2)], seconds=2)
    clip = write_shots(tmp_path / "clip.mp4", [scenery(2)], seconds=1)
    Image.fromarray(scenery(2)).save(picture)
    notes.write_text("no video")

    tab.sign_in("ada")
    tab.link("Upload videos").click()
    page.route("**/uploads/*", lambda _: None)  # a line that carries nothing
    with page.expect_request("**/uploads/*"):
        page.get_by_role("region", name="Uploads").locator("[type=file]").set_input_files(picture)
    expect(page.get_by_role("progressbar", name="Sent")).to_be_visible()
    tab.button("Cancel the upload").click()
    page.unroute("**/uploads/*")
    page.route("**/uploads/*", lambda route: route.fulfill(status=502), times=1)  # it resumes
    page.get_by_label("Hold the next videos").check()
    page.get_by_role("region", name="Uploads").locator("[type=file]").set_input_files(video)
    drop(tab, notes)
    expect(tab.row("walk.mp4").filter(has_text="Upload")).to_contain_text("Done", timeout=600_000)
    expect(tab.row("walk.mp4").filter(has_text="Upload")).to_contain_text("held for review")
    tab.expect_refusals(502)
    expect(tab.row("notes.mp4")).to_contain_text(re.compile("Failed.*not a video.*Retry"))
    expect(tab.row("still.png")).to_have_count(0)
    tab.check_access()

    tab.link("Explore").click()
    expect(tab.cards).to_have_count(2)
    drop(tab, picture)
    tab.sees("Shots like your picture")
    page.reload()
    expect(tab.cards.locator(".stamp")).to_have_text(["0:02–0:04", "0:00–0:02"])  # noqa: RUF001
    page.get_by_role("search").locator("[type=file]").set_input_files(clip)
    tab.sees("Your clip starts at 0:0")
    with tab.holding("**/Search"):
        drop(tab, write_shots(clip, [scenery(1)], seconds=1))
        expect(tab.cards).to_have_count(0)
    expect(tab.cards.locator(".stamp")).to_have_text(["0:00\N{EN DASH}0:02"])
    Image.fromarray(scenery(2)).save(tiff := tmp_path / "scan.tif")
    drop(tab, tiff)
    tab.sees("Shots like your picture")
    expect(tab.cards).to_have_count(2)

    tab.cards.first.get_by_role("link").first.click()
    tab.player_is("paused")
    for time, key in (("0.5", "i"), ("2.5", "o")):
        page.get_by_role("slider", name="Position").fill(time)
        page.keyboard.press(key)
    tab.button("Pin a label").click()
    tab.field("Label").select_option("nature/forest")
    tab.button("Pin").click()
    tab.sees("Forest is present")
    [pin] = server.admin.curation.ListPins(ListPinsRequest()).pins
    assert (pin.start, pin.end) == pytest.approx((0.5, 2.5), abs=0.05)
    tab.button("Edit the details").click()
    tab.field("Title").fill(MARKUP)
    tab.field("Air time, in UTC").fill("2020-01-01T00:30")
    tab.button("Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    tab.sees(re.compile(r"Jan 1, 2020, 12:30\sAM UTC"))
    tab.button("Delete the video").click()
    tab.expect_refusals(404)  # the player may still be loading it
    tab.button("Delete").click()
    tab.sees("The library is empty")


def test_granting_viewing_as_reviewing_and_auditing(new_tab, server, library, lecture, tmp_path):
    shots = doubtful(planted_shots([("food", "other")], seconds=4), "medicine/surgery")
    plant(library, numbered_video(0, "steak.mp4", shots), tmp_path)
    tab = new_tab()
    page = tab.page

    tab.sign_in("ada", at="admin/people")
    tab.button("Add a role").click()
    tab.field("Name").fill("student")
    tab.button("Add").click()
    expect(tab.row("student")).to_contain_text("0 users")
    tab.button("Add a user").click()
    tab.field("Name").fill("Zoë")
    tab.field("student").check()
    tab.button("Add").click()
    password = page.locator(".secret").inner_text()
    tab.button("Done").click()
    tab.check_access()

    tab.link("Rules").click()
    tab.button("Allow the whole library").click()
    save_after_the_dry_run(tab, "28 s +28 s")
    expect(tab.button("Allow the whole library")).to_have_count(0)
    tab.button("Concepts under Medicine").click()
    tab.link("Surgery").click()
    tab.sees("No rule names Medicine")
    tab.check_access()
    tab.button("Add a rule").click()
    tab.field("student").check()
    tab.button("Show the effect").click()
    expect(tab.button("Save")).to_be_visible()
    tab.field("Effect").select_option("deny")  # which voids that dry run
    tab.field("Level").select_option("play")
    save_after_the_dry_run(tab, re.compile(r"28 s\s+28 s\s+22 s \u22126 s"))
    tab.sees("student may not play or export Medicine")
    tab.button("Edit the rule").first.click()
    tab.field("Level").select_option("find")
    server.admin.admin.AddRole(AddRoleRequest(role={"name": "nurse"}))  # another admin is at work
    tab.check_access()
    save_after_the_dry_run(tab, re.compile(r"22 s \u22126 s\s*22 s \u22126 s"))
    expect(tab.link("Surgery 1 deny")).to_be_visible()
    tab.button("Lift for a while").click()
    tab.field("Until, in UTC").fill("2090-01-01T08:00")
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("row", name="student").first).to_contain_text("28 s +6 s")
    tab.button("Cancel").click()

    tab.button("View as a user").click()
    tab.button("View").click()
    expect(tab.cards).to_have_count(11)
    assert lecture.shots[SURGERY].id not in tab.shot_ids()
    expect(tab.cards.first.locator("img").first).to_have_attribute("src", re.compile("as=Zo"))
    tab.open(f"videos/{lecture.id}?as=Zoë")
    expect(page.locator(".group button")).to_have_count(11)
    tab.link("Back to your own view").click()
    expect(page.locator(".group button")).to_have_count(12)
    page.locator(".group button").nth(SURGERY).click()
    tab.button("Who may see it").click()
    tab.field("User").select_option("Zoë")
    expect(tab.dialog).to_contain_text("Zoë may not see this shot")
    page.keyboard.press("Escape")

    tab.open("admin/review")
    expect(tab.cards).to_contain_text(["steak.mp4"])
    tab.button("Switch to the dark theme").click()
    tab.check_access()
    tab.button("No").click()
    expect(tab.row("steak.mp4")).to_contain_text("Surgery is absent")
    tab.button("Show what is left").click()
    tab.sees("Nothing waits for review")

    zoe = new_tab()
    zoe.sign_in("Zoë", password)
    expect(zoe.cards).to_have_count(12)
    tab.link("Rules").click()
    tab.button("Remove the rule").last.click()
    save_after_the_dry_run(tab, "28 s +2 s")
    tab.button("Edit as a file").click()
    file = tab.field("policy.yaml")
    file.fill(file.input_value() + "  - {allow: {concept: food}, roles: [nurse]}")
    theirs = {"deny": {"video": "steak.mp4"}, "roles": ["nurse"]}
    server.admin.admin.AddRule(AddRuleRequest(rule=theirs))
    tab.button("Show the effect").click()
    tab.sees("Your text now holds both")
    tab.button("Show the effect").click()
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)
    tab.sees("nurse may find, preview and play Food")
    tab.sees("nurse may not see anything of shots in steak.mp4")
    assert len(server.admin.admin.GetPolicy(GetPolicyRequest()).rules) == 3
    tab.button("Edit as a file").click()
    file.fill("rules: [{allow: {concept: natur}, users: [ada]}]")
    tab.button("Show the effect").click()
    tab.sees('Did you mean "nature"?')
    file.fill("rules: [{allow: {collection: Lost}, users: [ada]}]")
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("alert")).to_have_text(re.compile(r'no collection "Lost"\.$'))
    tab.expect_refusals(400, 409)
    tab.button("Cancel").click()
    tab.link("Users and roles").click()
    tab.button("Remove Zoë").click()
    tab.button("Remove").click()
    expect(tab.row("Zoë")).to_have_count(0)
    zoe.link("Videos").click()
    expect(zoe.button("Sign in")).to_be_visible()
    zoe.expect_refusals(401)

    tab.link("Audit log").click()
    page.get_by_label("Action", exact=True).fill("user")
    tab.button("Filter").click()
    expect(page.locator("tbody .badge")).to_have_text(["user.remove", "user.add"])
    tab.check_access()


def test_tokens_concepts_and_details(new_tab, server, lecture, student, tmp_path):
    Image.fromarray(scenery(1)).save(picture := tmp_path / "ice.png")
    tab = new_tab()
    page = tab.page

    def who_holds(token):
        headers = {"authorization": f"Bearer {token}"}
        return httpx.get(f"{server.url}/session", headers=headers).json()["user"]

    def choose_file(label, name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        tab.field(label).set_input_files(file)

    tab.sign_in("ada", at="admin/tokens")
    tab.button("Create a token").click()
    tab.field("User").select_option(student)
    tab.field("Label").fill("kiosk")
    tab.button("Create").click()
    token = page.locator(".secret").inner_text()
    tab.button("Done").click()
    assert who_holds(token) == student
    tab.row("kiosk").get_by_role("button", name="Revoke").click()
    tab.button("Revoke").click()
    expect(tab.row("kiosk")).to_have_count(0)
    assert who_holds(token) == ""

    tab.link("Concepts").click()
    tab.button("Add a concept").click()
    tab.field("Name").fill("Glacier")
    tab.field("Descriptions").fill("a glacier névé\n\nblue ice")
    tab.dialog.locator("[type=file]").set_input_files(picture)
    expect(tab.button("Remove picture 1")).to_be_visible()
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("status")).to_contain_text("Added Glacier")
    tab.button("Save").click()
    expect(tab.row("Glacier")).to_contain_text("a glacier névé · blue ice · 1 picture")
    pin = {"video": lecture.id, "start": 18, "concept": "glacier"}
    server.admin.curation.AddPin(AddPinRequest(pin=pin))
    tab.button("Edit Glacier").click()
    tab.field("Place").select_option("nature")
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("list", name="Its shots").locator("img")).to_have_count(3)
    tab.check_access()
    tab.button("Save").click()
    expect(tab.row("Glacier")).to_have_count(0)
    assert server.admin.curation.ListPins(ListPinsRequest()).pins[0].concept == "nature/glacier"
    tab.button("Edit as a file").click()
    file = tab.field("hierarchy.yaml")
    file.fill(file.input_value().replace("névé", "firn"))
    tab.button("Show the effect").click()
    expect(tab.dialog.get_by_role("status")).to_contain_text("Dry run")
    tab.button("Cancel").click()

    tab.link("Videos").click()
    tab.button("Import details").click()
    choose_file("CSV file", "videos.csv", f"video,title\n{lecture.id},Anatomy\n")
    tab.button("Import").click()
    expect(tab.cards).to_contain_text(["Anatomy"])
    page.get_by_label("Find by name or title").fill("botany")
    tab.sees("No video has that")
    tab.link("Explore").click()
    expect(tab.cards.first).to_contain_text("Anatomy")

    tab.open(f"videos/{lecture.id}?tab=transcript")
    tab.button("Add subtitles").click()
    choose_file("Subtitle file", "lecture.de.srt", "1\n00:00:00,100 --> 00:00:01,000\nGuten Tag\n")
    tab.button("Add").click()
    page.get_by_label("Source").select_option("added/lecture.de.srt")
    tab.sees("Guten Tag")
