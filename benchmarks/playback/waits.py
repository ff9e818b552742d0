"""How long a viewer in Chromium waits for the first frame, and after a seek."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.chromium import VIEWPORT, chromium, sign_in
from benchmarks.page import time_to_play, timing_row
from benchmarks.playback.lectures import VIEWER, serving
from catalog.vocabulary import Span
from ops.bench import Row

_DENIED = Span(65, 95)
# From setting the time until the frame there is ready to be shown.
_TIME_TO_SEEK = """time => new Promise((resolve, reject) => {
  const video = document.querySelector("video"), start = performance.now();
  video.addEventListener("seeked", () => resolve(performance.now() - start), { once: true });
  setTimeout(reject, 60000, new Error(`the seek to ${time} did not land`));
  video.currentTime = time;
})"""


def wait_rows(path: Path, rounds: int) -> Iterator[Row]:
    """Each round has a video of its own, so no piece has been encoded before."""
    random = Random(0)
    starts, seeks, edges = (list[float]() for _ in range(3))
    with serving(path, [_DENIED] * (rounds + 1), examined=True) as served, chromium() as browser:
        page = browser.new_page(viewport=VIEWPORT)
        page.goto(f"{served.server.url}/#/basket")
        sign_in(page, VIEWER, served.password)
        page.get_by_role("search").wait_for()
        time_to_play(page, served.videos[0])  # loads the player
        for video in served.videos[1:]:
            starts.append(time_to_play(page, video))
            page.evaluate("address => location.hash = address", f"#/videos/{video}")
            page.locator(".player[data-state=playing]").wait_for()
            page.wait_for_timeout(1000)
            duration = page.locator("video").evaluate("video => video.duration")
            for times, time in (
                (seeks, random.uniform(90, duration - 1)),
                (edges, _DENIED.start + 1),
            ):
                times.append(page.evaluate(_TIME_TO_SEEK, time))
                page.wait_for_timeout(1000)
            page.get_by_role("link", name="Basket").click()
    yield timing_row("playback starts", starts)
    yield timing_row("a seek lands in copied video", seeks)
    yield timing_row("a seek lands just after the denied range", edges)
