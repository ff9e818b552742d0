"""The server's processor time for a first viewing and an export, against a plain transcode."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.playback.lectures import ffmpeg, serving
from benchmarks.playback.viewer import Viewer, playlist_of
from catalog.vocabulary import Span
from indexer.media.frames import probe
from ops.bench import Row

# In groups of 10 s. The last needs most of two groups decoded, and most of one encoded.
_DENIED = {"none": None, "65 to 95 s": Span(65, 95), "69.5 to 90.5 s": Span(69.5, 90.5)}
_USES = ("viewing", "export")


def cost_rows(path: Path, transcoded_seconds: float) -> Iterator[Row]:
    """Nothing is known of the file beforehand, so each figure includes reading it through."""
    peer = _transcoding_seconds(path, transcoded_seconds)
    cases = [(use, name) for use in _USES for name in _DENIED]
    denied = [Span(1, 2), *(_DENIED[name] for _, name in cases)]
    with (
        serving(path, denied, examined=False) as (server, [spare, *videos], token, _),
        closing(Viewer(server.url, token)) as viewer,
    ):
        viewer.fetch(f"/media/videos/{spare}/export.mp4?end=3")  # loads the code
        for (use, name), video in zip(cases, videos, strict=True):
            server.wait_until_idle()
            before = server.processor_seconds()
            if use == "export":
                viewer.fetch(f"/media/videos/{video}/export.mp4")
            else:
                for address, _ in viewer.segments(playlist_of(video)):
                    viewer.fetch(address)
            spent = max(server.processor_seconds() - before, 0.01)
            figures = {"seconds": spent, "ffmpeg_seconds": peer, "times_less": round(peer / spent)}
            yield {"video": path.name, "use": use, "denied": name, **figures}


def _transcoding_seconds(path: Path, limit: float) -> float:
    """Of the first `limit` seconds, scaled up to the whole."""
    duration, before = probe(path).stated_duration or limit, os.times()
    coding = (
        "-vf",
        r"scale=-2:min(720\,ih)",
        "-c:v",
        "libx264",
        "-preset",
        "superfast",
        "-c:a",
        "aac",
    )
    ffmpeg("-i", path, "-t", str(limit), *coding, "-f", "null", "-")
    after = os.times()
    spent = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return spent * max(duration / limit, 1)
