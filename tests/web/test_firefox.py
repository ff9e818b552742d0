"""The main jobs of a student and of an administrator, in Firefox."""

import os

import pytest
from PIL import Image

from acl.users import add_user
from tests.support.browsers import PASSWORD, password_hash
from tests.support.firefox import driven_firefox, find_firefox
from tests.support.jobs import eventually
from tests.support.numbered_video import play
from tests.support.videos import scenery

ENTER = "\ue007"
CARDS = "document.querySelectorAll('.card').length"


@pytest.fixture
def driver(tmp_path):
    if not find_firefox() and os.environ.get("CI") != "true":
        pytest.skip("Firefox is not installed")
    (profile := tmp_path / "profile").mkdir()
    with driven_firefox(profile, tmp_path) as driving:
        yield driving


def control(name):
    named = f"starts-with(normalize-space(), '{name}') or @aria-label = '{name}'"
    return f"(//a | //button)[{named}][not(@disabled)][ancestor::dialog or not(//dialog[@open])]"


def test_searching_watching_exporting_uploading_and_closing(
    driver, server, lecture, student, tmp_path
):
    def sign_in(user):
        driver.type("//input[@name = 'user']", user)
        driver.type("//input[@name = 'password']", PASSWORD + ENTER)

    def press(*names):
        for name in names:
            driver.click(control(name))

    with server.library.engine.begin() as connection:
        add_user(connection, "ada", ["admin"], password_hash())
    Image.fromarray(scenery(1)).save(picture := tmp_path / "still.png")
    driver.send("Navigate", url=server.url)
    sign_in(student)
    driver.until(f"{CARDS} == 11 && document.querySelector('.frame img')?.naturalWidth")
    driver.type("//*[@role = 'search']/input[@type = 'file']", picture)
    driver.until(f"document.title.includes('your picture') && {CARDS} == 11")

    driver.type("//input[@type = 'search']", f'"sentence 11"{ENTER}')
    driver.find("//mark[. = 'sentence 11']")
    press("Keep in the basket")
    driver.click("//li[@class = 'card']/a")
    driver.until("[...document.querySelectorAll('video')].some(one => one.ended && one.videoWidth)")
    press("Basket")
    driver.find("//a[@class = 'shot-row']")
    press("Export")
    driver.click("//option[@value = 'mp4']")
    press("Save")
    saved = tmp_path / "basket.mp4"
    eventually(lambda: saved.exists() and saved.stat().st_size)
    assert play(saved).numbers == list(range(220, 240))
    press("Threads")
    driver.find("//*[@class = 'sphere'][@aria-busy = 'false']")

    press("Sign out")
    driver.click("//dialog//button[@type = 'submit']")
    sign_in("ada")
    press("Add footage")
    driver.type("//*[@aria-label = 'Uploads']//input[@type = 'file']", picture)
    driver.find("//tr[contains(., 'still.png')][contains(., 'Queued')]")
    press("Rules", "Add a rule")
    driver.click("//option[@value = 'deny']")
    driver.click("//input[@name = 'roles']")
    driver.click("//option[@value = 'nature/forest']")
    press("Show the effect", "Save")
    driver.find("//li[contains(., 'may not see anything of Nature')]")
