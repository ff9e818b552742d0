"""One timed step in the web page, on the browser's own clock."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Error, Page

from benchmarks.chromium import VIEWPORT, sign_in
from benchmarks.features.feature import NOBODY, Arguments, Feature, filled
from benchmarks.features.interfaces import Timed
from catalog.errors import Unavailable

_IDLE_PAGE = "#/basket"  # it asks the server for nothing

# From the next input until a frame is drawn with a new result, or a failure, and nothing loading.
_WATCH = """([shows, limit]) => {
  const drawn = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  const all = selector => [...document.querySelectorAll(selector)], old = new Set(all(shows));
  const begun = new Promise(resolve => {
    for (const type of ["click", "change", "hashchange"]) {
      addEventListener(type, event => resolve(event.timeStamp), { capture: true, once: true });
    }
  });
  window.outcome = begun.then(async start => {
    while (performance.now() - start < limit) {
      await drawn();
      const [failure] = all("[role=alert] .empty p, .complaint[role=alert]");
      if (failure) return { failure: failure.textContent };
      if (all(shows).some(one => !old.has(one)) && !all(".skeleton, [aria-busy=true]").length) {
        return { milliseconds: performance.now() - start };
      }
    }
  });
}"""
# A page that is being left may write its own address back once more.
_LEAVE = """async address => {
  do {
    location.hash = address;
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve, 20)));
  } while (location.hash !== address);
}"""
_OPTION = """({ options }, start) =>
  [...options].map(({ value }) => value).filter(value => value.startsWith(start)).sort()[0]"""


class WebPage:
    """Each user has a tab, in which the application has already loaded."""

    def __init__(
        self,
        browser: Browser,
        url: str,
        passwords: Mapping[str, str],
        settle: Callable[[], None],
        limit: float,
    ) -> None:
        self._browser, self._url, self._passwords = browser, url, passwords
        self._settle, self._milliseconds = settle, 1000 * limit
        self._tabs: dict[str, Page] = {}

    def time(self, feature: Feature, arguments: Arguments) -> Timed:
        *untimed, last = filled(feature.page, arguments)
        try:
            tab = self._tabs.pop(feature.user, None) or self._new_tab(feature.user)
            for step in untimed:
                _take(tab, step)
            self._settle()
            tab.evaluate(_WATCH, [feature.shows, self._milliseconds])
            _take(tab, last)
            outcome = tab.evaluate("outcome")
            tab.evaluate(_LEAVE, _IDLE_PAGE)
        except Error as error:
            raise Unavailable(error.message.partition("\n")[0]) from error
        if feature.user != NOBODY:  # that one has now signed in
            self._tabs[feature.user] = tab
        if not outcome:
            raise TimeoutError
        if "failure" in outcome:
            raise Unavailable(outcome["failure"])
        return Timed(outcome["milliseconds"] / 1000)

    def _new_tab(self, user: str) -> Page:
        tab = self._browser.new_page(viewport=VIEWPORT)
        tab.set_default_timeout(self._milliseconds)
        tab.goto(f"{self._url}/{_IDLE_PAGE}")
        if user != NOBODY:
            sign_in(tab, user, self._passwords[user])
            tab.get_by_role("search").wait_for()
        return tab


def _take(tab: Page, step: Mapping[str, Any]) -> None:
    dialog = tab.get_by_role("dialog")
    match step:
        case {"open": address}:
            _open(tab, address)
        case {"search": parameters}:
            _open(tab, f"?{urlencode(parameters)}")
        case {"attach": path}:
            tab.get_by_role("search").locator("[type=file]").set_input_files(path)
        case {"click": name}:
            within = dialog if dialog.count() else tab
            within.get_by_role("button", name=name, exact=True).first.click()
        case {"check": label}:
            dialog.get_by_label(label, exact=True).first.check()
        case {"fill": fields}:
            for label, text in fields.items():
                tab.get_by_label(label, exact=True).fill(text)
        case {"choose": fields}:
            for label, start in fields.items():
                field = dialog.get_by_label(label, exact=True)
                field.select_option(field.evaluate(_OPTION, start))
        case _:
            raise ValueError(f"no such step: {step}")


def _open(tab: Page, address: str) -> None:
    tab.evaluate("address => { location.hash = address }", f"#/{address}")
