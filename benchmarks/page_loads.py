"""How soon each page can be used in a large library, and how smoothly 1,000 hits scroll."""

from collections.abc import Iterator
from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from benchmarks.chromium import VIEWPORT, chromium, sign_in
from benchmarks.features.feature import ADMIN, VIEWER
from benchmarks.features.library import reset_access
from benchmarks.page import timing_row
from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.bench import Row
from ops.bench.server_process import ServerProcess
from ops.owner_socket import running_server
from shotbase import Client

_SECTIONS = "jobs collections people rules review concepts tokens usage viewings audit"
_PAGES = {
    VIEWER: [
        "",
        "?q=people",
        "?concept=nature",
        "videos",
        "videos/{video}",
        "threads",
        "playlists",
    ],
    ADMIN: ["", *(f"admin/{section}" for section in _SECTIONS.split())],
}
_HITS = 1000
_PIXELS_A_FRAME = 100  # a fast flick

# From the request for the document until a frame is drawn with nothing loading but pictures.
_WHEN_USABLE = """window.usable = new Promise(resolve => {
  const look = () => {
    const failure = document.querySelector("[role=alert] .empty p")?.textContent;
    const isDone = document.querySelector("main h1") &&
      !document.querySelector(".skeleton, [aria-busy=true]");
    if (failure || isDone) resolve(failure ?? performance.now());
    else requestAnimationFrame(() => setTimeout(look));
  };
  look();
})"""

# The time between frames, while further hits and their pictures arrive.
_SCROLL = """async ([hits, pixels]) => {
  const gaps = [], cards = document.getElementsByClassName("card");
  const isThere = () => cards[hits - 1]?.getBoundingClientRect().top < innerHeight;
  document.querySelector(".more button").click();
  for (let last = await new Promise(requestAnimationFrame); !isThere() && gaps.length < 3000; ) {
    scrollBy(0, pixels);
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return isThere() ? gaps : null;
}"""


def page_load_rows(settings: Settings, rounds: int) -> Iterator[Row]:
    with ServerProcess(settings, "--no-worker") as server, chromium() as browser:
        with Client(str(running_server(settings))) as owner:
            passwords = reset_access(owner)
            video = owner.search(concept="nature")[0].video_id
        for user, addresses in _PAGES.items():
            page = browser.new_page(viewport=VIEWPORT)
            page.goto(f"{server.url}/#/basket")
            sign_in(page, user, passwords[user])
            page.get_by_role("search").wait_for()
            page.add_init_script(_WHEN_USABLE)
            server.wait_until_idle()
            for address in addresses:
                url = f"{server.url}/#/{address.format(video=video)}"
                times = [_time_to_load(page, url) for _ in range(rounds)]
                yield timing_row(f"{user}: #/{address}", times)
        yield timing_row(f"a frame, scrolling through {_HITS:,} hits", _scroll(page, server.url))


def _time_to_load(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    outcome: float | str = page.evaluate("usable")
    if isinstance(outcome, str):
        raise Unavailable(f"{url}: {outcome}")
    return outcome


def _scroll(page: Page, url: str) -> list[float]:
    """Generated videos have no files, so every thumbnail is one picture of noise."""
    Image.effect_noise((320, 180), 20).convert("RGB").save(jpeg := BytesIO(), "JPEG")
    page.route("**/*.jpg*", lambda route: route.fulfill(body=jpeg.getvalue()))
    _time_to_load(page, f"{url}/#/?min=1")
    gaps: list[float] | None = page.evaluate(_SCROLL, [_HITS, _PIXELS_A_FRAME])
    if gaps is None:
        raise Unavailable(f"scrolling did not reach hit {_HITS:,}")
    return gaps
