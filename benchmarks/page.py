"""How soon the web page plays a video, and how soon the SphereBrowser shows a step."""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page

from acl.policy import Effect, Rule, Target
from benchmarks.chromium import VIEWPORT, chromium, sign_in
from catalog.ids import format_id
from catalog.vocabulary import Level
from ops.bench import Row
from ops.bench.scratch_library import enrol, scratch_library
from ops.listeners import Listening, serving_http
from service.use_cases.mining.ingest import ingest_file

# From following a link until the first frame is on the screen.
_TIME_TO_PLAY = """address => new Promise((resolve, reject) => {
  const start = performance.now();
  const onPlay = ({ target }) =>
    target.requestVideoFrameCallback(() => resolve(performance.now() - start));
  addEventListener("play", onPlay, { capture: true, once: true });
  setTimeout(reject, 60000, new Error(`${address} did not play`));
  location.hash = address;
})"""

# From a key until the frame with the new centre is drawn, and until all its neighbours are placed.
_TIME_TO_STEP = """async key => {
  const sphere = document.querySelector(".sphere"), before = sphere.dataset.centre;
  const drawn = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  const start = performance.now();
  dispatchEvent(new KeyboardEvent("keydown", { key }));
  await drawn();
  if (sphere.dataset.centre === before) return null;
  const stepped = performance.now() - start;
  while (sphere.isConnected && sphere.ariaBusy === "true") await drawn();
  return [stepped, performance.now() - start];
}"""
_USER = "viewer"
_KEYS = ("ArrowRight", "ArrowDown", "ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp")
_PAUSE_MILLISECONDS = 150  # between keys, as from a quick user


def page_rows(videos: Sequence[Path], steps: int) -> list[Row]:
    with scratch_library() as library:
        video_ids = [
            format_id(ingest_file(library.engine, library.models, path).video.id) for path in videos
        ]
        password = enrol(library, _USER, [Rule(Effect.ALLOW, Target(), Level.PLAY)])
        library.warm_up()
        with serving_http(library, Listening()) as url:
            return _browse(url, password, video_ids, steps)


def _browse(url: str, password: str, video_ids: Sequence[str], steps: int) -> list[Row]:
    """Each video is played twice: with no segment encoded yet, and from the server's cache."""
    with chromium() as browser:
        page = browser.new_page(viewport=VIEWPORT)
        page.goto(f"{url}/#/basket")
        sign_in(page, _USER, password)
        page.get_by_role("search").wait_for()
        first, again = ([time_to_play(page, video) for video in video_ids] for _ in range(2))
        stepped, surrounded = _times_to_step(page, steps)
    return [
        timing_row("playback starts, first time", first),
        timing_row("playback starts, again", again),
        timing_row("SphereBrowser step drawn", stepped),
        timing_row("SphereBrowser neighbours placed", surrounded),
    ]


def time_to_play(page: Page, video_id: str) -> float:
    milliseconds: float = page.evaluate(_TIME_TO_PLAY, f"#/videos/{video_id}")
    page.get_by_role("link", name="Basket").click()
    page.wait_for_timeout(1000)  # the server finishes the segment that it was encoding
    return milliseconds


def _times_to_step(page: Page, steps: int) -> tuple[list[float], list[float]]:
    """A key at the end of a thread moves nothing, and is not counted."""
    page.get_by_role("link", name="Threads").click()
    page.locator(".sphere[aria-busy=false]").wait_for()
    times = []
    for key in islice(cycle(_KEYS), steps):
        page.wait_for_timeout(_PAUSE_MILLISECONDS)
        if pair := page.evaluate(_TIME_TO_STEP, key):
            times.append(pair)
    return [pair[0] for pair in times], [pair[1] for pair in times]


def timing_row(measure: str, times: list[float]) -> Row:
    row: Row = {"measure": measure, "count": len(times)}
    if len(times) > 1:
        slow = quantiles(times, n=20, method="inclusive")[-1]
        row |= {"median_ms": median(times), "p95_ms": slow, "most_ms": max(times)}
    return row
