import os
import subprocess
from dataclasses import replace

import pytest

from catalog.settings import Settings
from ops.wiring import open_library
from shotbase.v1.jobs_pb2 import RetryJobRequest
from tests.support.jobs import clip, jobs_of, listed, queue_files, work_off
from tests.support.servers import Server, fails_with


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a tmpfs needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    status = os.statvfs(disk)
    with (disk / "ballast").open("wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, status.f_bavail * status.f_frsize)
    return disk / "ballast"


def test_full_disk_gives_clear_errors_and_then_recovers(small_disk, tmp_path):
    settings = replace(Settings.from_environment(), data=small_disk / "data", database_url=None)
    with open_library(settings) as library, Server(library) as server:
        admin = server.admin
        queue_files(library, clip(tmp_path / "first.mp4", 1))
        work_off(library)
        queue_files(library, clip(tmp_path / "second.mp4", *range(2, 10)))  # more than a page holds

        ballast = fill(small_disk)
        with fails_with("UNAVAILABLE", "the data folder's disk has room for"):
            admin.upload(tmp_path / "second.mp4")
        work_off(library)
        job = jobs_of(library, "ingest")[-1]
        assert (job.state, f"{settings.data}, is full" in job.detail) == ("failed", True), job
        assert listed(admin) == [("first.mp4", "ready")]

        ballast.unlink()
        admin.jobs.RetryJob(RetryJobRequest(all=True))
        work_off(library)
        assert listed(admin) == [("first.mp4", "ready"), ("second.mp4", "ready")]
