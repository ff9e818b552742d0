"""The benchmark's library: real videos and generated ones, in a folder that may be kept."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.features.archive import grow_archive
from benchmarks.features.feature import ADMIN, VIEWER
from catalog.errors import Refused, Unavailable
from catalog.vocabulary import Progress
from ops.bench.scratch_library import scratch_library, settle
from ops.bench.server_process import command, environment
from service.library import Library
from service.store.videos import load_videos
from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2

_MARK = "made-by-bench-features"
_METADATA = ("--channel=channel 0", "--air-time=2025-01-01")  # so that they pass the filters
_POLICY = f"""
roles: {{{VIEWER}: {{}}}}
rules:
  - {{allow: all, roles: [{VIEWER}], level: export}}
  - {{deny: {{concept: medicine/surgery}}, roles: [{VIEWER}]}}
"""


@contextmanager
def filled_library(
    folder: Path | None, videos: Path, shots: int, progress: Progress
) -> Iterator[Library]:
    """Indexed, with its PostgreSQL running. What an earlier run left in `folder` is used again."""
    if folder:
        _claim(folder)
    with scratch_library(folder) as library:
        ingest = command("ingest", *_METADATA, "--", videos)
        if subprocess.call(ingest, env=environment(library.settings), stdout=subprocess.DEVNULL):
            raise Unavailable(f"not every video of {videos} could be mined")
        grow_archive(library, shots, progress)
        settle(library)
        yield library


def size_of(library: Library) -> dict[str, int]:
    with library.engine.connect() as connection:
        videos = load_videos(connection).values()
    return {"videos": len(videos), "shots": sum(video.shot_count for video in videos)}


def _claim(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise Refused(
            f"{folder} was not made by this benchmark, which would change it. Name a new folder."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / _MARK).touch()


def reset_access(owner: Client) -> dict[str, str]:
    """Take back the rules and pins of an earlier run. Returns each user's new password."""
    owner.admin.ApplyPolicy(admin_pb2.ApplyPolicyRequest(content=_POLICY.encode(), force=True))
    while pins := owner.curation.ListPins(curation_pb2.ListPinsRequest()).pins:
        for pin in pins:
            owner.curation.RemovePin(curation_pb2.RemovePinRequest(pin_id=pin.pin_id))
    if VIEWER not in [u.name for u in owner.admin.ListUsers(admin_pb2.ListUsersRequest()).users]:
        owner.admin.AddUser(admin_pb2.AddUserRequest(name=VIEWER, roles=[VIEWER]))
    return {
        user: owner.admin.SetPassword(admin_pb2.SetPasswordRequest(name=user)).password
        for user in (ADMIN, VIEWER)
    }
