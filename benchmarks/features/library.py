"""The benchmark's library: real videos and generated ones, in a folder that may be kept."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.features.archive import embed_archive, grow_archive
from benchmarks.features.feature import ADMIN, MANAGER, MASKED, VIEWER
from catalog.errors import Refused, Unavailable
from catalog.masks import MaskKind
from catalog.vocabulary import Progress
from ops.bench.scratch_library import scratch_library, settle
from ops.bench.server_process import command, environment
from service.library import Library
from service.store.masks import save_box_tracks
from service.store.transactions import changing_content
from service.store.videos import load_videos, lock_video
from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2, jobs_pb2

_MARK = "made-by-bench-features"
_REAL = "collection 0/real"
_METADATA = ("--channel=channel 0", "--air-time=2025-01-01", f"--collection={_REAL}")
_FACE = np.array([[0.0, 1.0, 0.1, 0.1, 0.3, 0.3]])  # one track of one box
_USERS = (VIEWER, MANAGER, MASKED)
_POLICY = f"""
roles:
  {VIEWER}: {{shares: yes}}
  {MANAGER}: {{inherits: [{VIEWER}]}}
  {MASKED}: {{inherits: [{VIEWER}]}}
rules:
  - {{allow: all, roles: [{VIEWER}], level: export}}
  - {{deny: {{concept: medicine/surgery}}, roles: [{VIEWER}], unless_role: [{MANAGER}]}}
  - {{manage: {{collection: collection 0}}, roles: [{MANAGER}]}}
  - {{mask: {{collection: {_REAL}}}, what: [faces, sound], roles: [{MASKED}]}}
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
        embed_archive(library)
        _plant_faces(library)
        settle(library)
        library.meanings.warm_up()
        library.meanings.index.wait()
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


def _plant_faces(library: Library) -> None:
    """So that masks need neither a face model nor a worker."""
    with changing_content(library.engine) as connection:
        for video in load_videos(connection).values():
            if video.metadata.collection == _REAL and not video.examined:
                locked = lock_video(connection, video.id)
                save_box_tracks(connection, locked, {MaskKind.FACES: [_FACE]})


def reset_access(owner: Client) -> dict[str, str]:
    """Take back the users, rules, pins and jobs of an earlier run. Returns the new passwords."""
    for user in owner.admin.ListUsers(admin_pb2.ListUsersRequest()).users:
        if user.name != ADMIN:
            owner.admin.RemoveUser(admin_pb2.RemoveUserRequest(name=user.name))
    owner.admin.ApplyPolicy(admin_pb2.ApplyPolicyRequest(content=_POLICY.encode(), force=True))
    while pins := owner.curation.ListPins(curation_pb2.ListPinsRequest()).pins:
        for pin in pins:
            owner.curation.RemovePin(curation_pb2.RemovePinRequest(pin_id=pin.pin_id))
    owner.jobs.CancelJob(jobs_pb2.CancelJobRequest(all=True))
    added = (admin_pb2.AddUserRequest(name=name, roles=[name]) for name in _USERS)
    return {request.name: owner.admin.AddUser(request).password for request in added} | {
        ADMIN: owner.admin.SetPassword(admin_pb2.SetPasswordRequest(name=ADMIN)).password
    }
