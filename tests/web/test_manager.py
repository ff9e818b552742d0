"""The work of a collection's manager, and browsing by collection."""

from playwright.sync_api import expect

from acl.users import add_user
from shotbase.v1.speech_pb2 import SetGlossaryRequest
from tests.support.browsers import password_hash
from tests.support.clinic import Clinic, filed
from tests.support.jobs import clip, work_off
from tests.support.words import srt
from tests.web.test_administrator import save_after_the_dry_run

POLICY = """
roles: [student, lecturer]
rules:
  - {manage: {collection: Anatomy}, roles: [lecturer]}
  - {allow: {collection: Surgery}, roles: [lecturer]}
"""


def test_uploading_opening_closing_moving_and_holding(new_tab, library, server, tmp_path):
    clinic = Clinic(library, tmp_path)
    talk = clinic.add("talk.mp4", ["sport"] * 4, "Anatomy/Heart")
    other = clinic.add("other.mp4", ["sport"] * 4, "Surgery")
    server.apply(POLICY)
    with library.engine.begin() as connection:
        add_user(connection, "lee", ["lecturer"], password_hash())
    (subtitles := tmp_path / "new.en.srt").write_bytes(srt((0, 0.5, "the aorta")))
    student, tab = server.user("ann", "student"), new_tab()
    page = tab.page

    tab.sign_in("lee")
    expect(tab.link("Add footage")).to_contain_text("To Anatomy")
    tab.link("Manage").click()
    page.get_by_label("Collection of the next videos").select_option("Anatomy/Heart")
    page.get_by_label("Title of the next video").fill("Week 2")
    files = page.get_by_role("region", name="Uploads").locator("[type=file]")
    files.set_input_files([clip(tmp_path / "new.mp4", 1), subtitles])
    expect(tab.row("new.mp4")).to_contain_text("Queued")
    tab.check_access()
    work_off(library)
    new = server.admin.video("new.mp4").video
    assert (new.title, new.collection) == ("Week 2", "Anatomy/Heart")
    assert server.admin.search('"the aorta"')[0].video == "new.mp4"

    tab.link("Collections").click()
    tab.row("Heart").get_by_role("button", name="Glossary").click()
    tab.field("Terms").fill("aorta\nmitral valve\n")
    server.admin.speech.SetGlossary(
        SetGlossaryRequest(collection="Anatomy/Heart", terms=["added meanwhile"])
    )
    tab.button("Save").click()
    tab.sees("Saved 3 terms.")
    tab.row("Heart").get_by_role("link", name="Who sees it").click()
    tab.button("Add a rule").click()
    tab.field("student").check()
    save_after_the_dry_run(tab, "+4.8 s")
    tab.sees("By lee")
    tab.check_access()

    tab.open(f"videos/{talk.id}")
    tab.button("Close a range").click()
    tab.field("From").fill("0")
    tab.field("To").fill("0:01")
    tab.field("student").check()
    save_after_the_dry_run(tab, "1 s")
    assert list(filed(student, "talk.mp4")) == [1, 2, 3]
    tab.button("Hold").click()
    tab.sees("Held for review")
    tab.second_click(tab.button("Release"))
    tab.settles()
    assert [video.name for video in student.videos()] == ["new.mp4"]
    tab.button("Release").click()
    expect(tab.button("Hold")).to_be_visible()
    tab.button("Move").click()
    tab.field("Collection").fill("Anatomy/Drafts")
    save_after_the_dry_run(tab, "3 s")

    tab.open("videos")
    page.get_by_role("navigation", name="Collections").get_by_role("link", name="Anatomy").click()
    expect(tab.cards).to_have_count(2)
    tab.check_access()
    tab.open(f"videos/{other.id}")
    expect(tab.button("Copy link")).to_be_visible()
    expect(tab.button("Hold")).to_have_count(0)
