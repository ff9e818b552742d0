"""A browser tab that notes what goes wrong in it."""

from contextlib import contextmanager
from functools import cache

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acl.passwords import hash_password
from benchmarks.chromium import sign_in
from tests.support.jobs import eventually

PASSWORD = "correct horse battery"
PATIENCE = 60_000  # milliseconds; only a failing test waits that long
PHONE = {"width": 360, "height": 740}

_TOO_WIDE = """[...document.querySelectorAll("html, dialog[open]")]
  .filter(one => one.scrollWidth > one.clientWidth).map(one => one.tagName)"""

_NOTE_POINTER_HANDLERS = """{
  const { addEventListener } = EventTarget.prototype;
  Element.prototype.addEventListener = function (type, ...rest) {
    if (/^(click|dblclick|pointerdown|mousedown)$/i.test(type)) this.heedsPointer = true;
    return addEventListener.call(this, type, ...rest);
  };
}"""

# What a pointer can use and the Tab key cannot reach, unless a control that it can does the same.
_ONLY_FOR_POINTERS = """() => {
  const controls = "a[href], button, input, select, textarea, summary";
  const standIns = {
    "video": ".controls button",
    ".sphere .tile": ".sphere",
    ".chapter-bar span": "[aria-label=Contents] a",
    ".boxes": ".box-list button",
  };
  const isReached = one => one?.matches(controls + ", .sphere") && one.tabIndex >= 0;
  const hasStandIn = one => Object.entries(standIns)
    .some(([kind, other]) => one.matches(kind) && isReached(document.querySelector(other)));
  return [...document.querySelectorAll("body *")]
    .filter(one => (one.heedsPointer || one.matches(controls)) && one.checkVisibility())
    .filter(one => !isReached(one) && !hasStandIn(one))
    .map(one => one.outerHTML.slice(0, 200));
}"""

# As in a browser that refuses autoplay: a video then stays where it is, however slow the test.
_NO_AUTOPLAY = """{
  const { play } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.play = function (anyway) {
    const asked = anyway || ["click", "keydown"].includes(window.event?.type);
    return asked ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
  };
}"""

# Plays on at four times the speed, and reads the number of each frame that is shown.
# Where a busy machine has dropped more than a second, it goes back for that.
_FRAMES_UNTIL_THE_END = """video => new Promise(resolve => {
  const numbers = [], pen = new OffscreenCanvas(100, 1).getContext("2d");
  let seen = video.ended ? 0 : video.currentTime;
  const goBack = () => { video.currentTime = seen; video.play(true); };
  const read = (_, { mediaTime }) => {
    pen.drawImage(video, 0, 0, 100, 1);
    const { data } = pen.getImageData(0, 0, 100, 1);
    let number = -1;
    for (let bit = 0; bit < 10; bit++) number += (data[40 * bit + 20] > 127) << bit;
    numbers.push(number);
    if (mediaTime - seen <= 1) seen = mediaTime;
    else if (!video.seeking) goBack();
    waiting = video.requestVideoFrameCallback(read);
  };
  const done = new AbortController();
  video.addEventListener("ended", () => {
    if (!numbers.length || video.duration - seen > 1) return goBack();
    done.abort();
    video.cancelVideoFrameCallback(waiting);
    resolve(numbers);
  }, { signal: done.signal });
  let waiting = video.requestVideoFrameCallback(read);
  setTimeout(resolve, 120000, null);
  video.playbackRate = 4;
  video.play(true);
})"""

expect.set_options(timeout=PATIENCE)


@cache
def password_hash():
    return hash_password(PASSWORD)


class Tab:
    """`faults` holds the console's errors, uncaught exceptions, alerts and outside requests."""

    def __init__(self, context, url, autoplay=False):
        self.page, self.url, self.faults = context.new_page(), url, []
        self._expected = []
        self.page.add_init_script(_NOTE_POINTER_HANDLERS)
        if not autoplay:
            self.page.add_init_script(_NO_AUTOPLAY)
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
        """In the dialog, if one is open when the button is used."""
        within = self.page.locator("dialog[open], body:not(:has(dialog[open]))")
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
        """Or has been told it, in a notice that may have faded by now."""
        shown = self.page.get_by_text(text).filter(visible=True)
        expect(shown.or_(self.page.locator(".notice", has_text=text)).first).to_be_attached()

    def settles(self):
        expect(self.page.locator(".skeleton, [aria-busy=true]")).to_have_count(0)

    def player_is(self, state):
        expect(self.page.locator(".player")).to_have_attribute("data-state", state)

    @contextmanager
    def holding(self, address, when=lambda _: True):
        """Keeps requests from the server until the block ends, and at least one has come."""
        held, is_holding = [], True

        def hold(route):
            if is_holding and when(route.request):
                held.append(route)
            else:
                route.continue_()

        self.page.route(address, hold)
        yield
        eventually(lambda: self.page.evaluate("true") and held)  # handlers run only during a call
        is_holding = False
        for route in held:
            route.continue_()

    def second_click(self, control):
        """Of a double click, however long ago the first one was."""
        control.hover()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def shot_ids(self):
        self.settles()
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
        """Chromium logs each as an error. A picture or a segment may still be on its way."""
        self._expected += [f"responded with a status of {status}" for status in statuses]
        self.faults[:] = [fault for fault in self.faults if not self._is_expected(fault)]

    def check_access(self):
        """No serious finding of axe, nothing out of the keyboard's reach, and nothing too wide."""
        self.settles()
        assert not (unreached := self.page.evaluate(_ONLY_FOR_POINTERS)), unreached
        options = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"]}
        found = [
            (violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in Axe().run(self.page, options=options).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert not found, found
        size = self.page.viewport_size
        for viewport in (PHONE, size):
            self.page.set_viewport_size(viewport)
            eventually(lambda wide=viewport["width"]: self.page.evaluate("innerWidth") == wide)
            assert not (wide := self.page.evaluate(_TOO_WIDE)), f"too wide at {viewport}: {wide}"

    def _is_expected(self, fault):
        return any(refusal in fault for refusal in self._expected)

    def _note_error(self, message):
        if message.type == "error" and not self._is_expected(message.text):
            self.faults.append(f"{message.text} at {message.location['url']}")

    def _note_outside(self, request):
        if not request.url.removeprefix("blob:").startswith((self.url, "data:")):
            self.faults.append(f"a request to {request.url}")
