"""A browser tab that notes what goes wrong in it."""

from functools import cache

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acl.passwords import hash_password
from benchmarks.chromium import sign_in

PASSWORD = "correct horse battery"
PATIENCE = 60_000  # milliseconds; only a failing test waits that long

# Plays on at four times the speed, and reads the number of each frame that is shown.
_FRAMES_UNTIL_THE_END = """video => new Promise(resolve => {
  const numbers = [], pen = new OffscreenCanvas(100, 1).getContext("2d");
  const read = () => {
    pen.drawImage(video, 0, 0, 100, 1);
    const { data } = pen.getImageData(0, 0, 100, 1);
    let number = -1;
    for (let bit = 0; bit < 10; bit++) number += (data[40 * bit + 20] > 127) << bit;
    numbers.push(number);
    video.requestVideoFrameCallback(read);
  };
  video.requestVideoFrameCallback(read);
  video.addEventListener("ended", () => resolve(numbers));
  setTimeout(resolve, 60000, null);
  video.playbackRate = 4;
  video.play();
})"""

expect.set_options(timeout=PATIENCE)


@cache
def password_hash():
    return hash_password(PASSWORD)


class Tab:
    """`faults` holds the console's errors, uncaught exceptions, alerts and outside requests."""

    def __init__(self, context, url):
        self.page, self.url, self.faults = context.new_page(), url, []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", self._note_error)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", self._note_outside)

    def open(self, address=""):
        self.page.goto(f"{self.url}/#/{address}")

    def sign_in(self, user, password=PASSWORD, at=""):
        self.open(at)
        sign_in(self.page, user, password)
        expect(self.page.get_by_role("search")).to_be_visible()

    def button(self, name):
        within = self.dialog if self.dialog.count() else self.page
        return within.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def cards(self):
        return self.page.locator(".card")

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def shot_ids(self):
        return self.cards.evaluate_all("cards => cards.map(card => card.dataset.shot)")

    def saved_by(self, button):
        with self.page.expect_download() as saving:
            self.button(button).click()
        return saving.value.path().read_bytes()

    def exported_as(self, kind):
        self.button("Export").click()
        self.field("Format").select_option(kind)
        return self.saved_by("Save")

    def frames_until_the_end(self, frame=None):
        return (frame or self.page).locator("video").evaluate(_FRAMES_UNTIL_THE_END)

    def expect_refusals(self, *statuses):
        """Chromium logs every refused request as an error."""
        self.faults[:] = [
            fault
            for fault in self.faults
            if not any(f"responded with a status of {status}" in fault for status in statuses)
        ]

    def check_access(self):
        """No serious finding of axe, and nothing wider than the window."""
        expect(self.page.locator(".skeleton, [aria-busy=true]")).to_have_count(0)
        assert not [
            (violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in Axe().run(self.page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _note_error(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} at {message.location['url']}")

    def _note_outside(self, request):
        if not request.url.removeprefix("blob:").startswith((self.url, "data:")):
            self.faults.append(f"a request to {request.url}")
