"""The time and peak memory of commands, on a library and on one of ten times the videos."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.load.filling import add_videos
from benchmarks.workers.clips import write_clip
from catalog.errors import Unavailable
from catalog.ids import format_id
from catalog.settings import Settings
from catalog.vocabulary import Progress
from ops.bench import Row
from ops.bench.generated_videos import video_name
from ops.bench.scratch_library import scratch_folder, scratch_library
from ops.bench.server_process import command, environment
from service.library import Library

FACTOR = 10

# A child's peak counts the memory of the process that it was forked from, so that is a small one.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class _Cost(NamedTuple):
    seconds: float
    mib: int


def scale_rows(videos: int, progress: Progress) -> Iterator[Row]:
    with scratch_library() as library:
        add_videos(library, range(videos))
        small = dict(_costs(library, seed=0))
        progress(0.3)
        add_videos(library, range(videos, FACTOR * videos))
        progress(0.6)
        for name, large in _costs(library, seed=1):
            yield {
                "command": name,
                f"seconds_at_{videos}": round(small[name].seconds, 2),
                f"seconds_at_{FACTOR * videos}": round(large.seconds, 2),
                "time_ratio": round(large.seconds / small[name].seconds, 2),
                f"mib_at_{videos}": small[name].mib,
                f"mib_at_{FACTOR * videos}": large.mib,
                "memory_ratio": round(large.mib / small[name].mib, 2),
            }


def _costs(library: Library, seed: int) -> Iterator[tuple[str, _Cost]]:
    settings = library.settings
    shot = format_id(int(library.live.contents().shots.id[0]))
    library.live.index.wait()
    shutil.rmtree(settings.data / "index")
    with scratch_folder() as folder:
        write_clip(folder / f"clip-{seed}.mp4", seed, shots=3)
        (folder / "policy.yaml").write_text(
            f"roles: {{role{seed}: {{}}}}\nrules: [{{allow: all, roles: [role{seed}]}}]\n"
        )
        commands: dict[str, list[str | Path]] = {
            "search, building the index": ["search", "--shot", shot],
            "search": ["search", "--shot", shot],
            "browse": ["browse"],
            "videos": ["videos"],
            "outline": ["outline", video_name(0)],
            "acl apply": ["acl", "apply", "--force", folder / "policy.yaml"],
            "ingest": ["ingest", folder / f"clip-{seed}.mp4"],
            "backup": ["backup", folder / "backup.zip"],
        }
        for label, arguments in commands.items():
            yield label, _cost(settings, *arguments)
        yield "doctor", _cost(settings, "doctor", statuses=(0, 1))  # generated videos have no file
        elsewhere = replace(settings, data=folder / "restored")
        yield "restore", _cost(elsewhere, "restore", folder / "backup.zip")


def _cost(settings: Settings, *arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> _Cost:
    start = perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *command(*arguments)],
        env=environment(settings),
        capture_output=True,
        text=True,
    )
    if done.returncode not in statuses or "Traceback" in done.stderr:
        raise Unavailable(f"`shotbase {arguments[0]}` failed: {done.stderr}")
    return _Cost(perf_counter() - start, int(done.stdout) >> 10)
