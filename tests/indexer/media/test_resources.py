import errno
import subprocess
import sys

import av
import pytest

from catalog.errors import InvalidInput, Unavailable
from indexer.media.clock import Clock
from indexer.media.container import open_container
from indexer.media.sound import read_sound
from tests.support.videos import RED, tone, write_shots


@pytest.mark.parametrize(("code", "told"), [(errno.ESTALE, Unavailable), (errno.EIO, InvalidInput)])
def test_a_stale_mount_is_not_a_bad_file(tmp_path, monkeypatch, code, told):
    def failing(*_arguments, **_options):
        raise av.FFmpegError(code, "failed")

    (tmp_path / "a.mp4").write_bytes(b"content")
    monkeypatch.setattr(av, "open", failing)

    with pytest.raises(told):
        open_container(tmp_path / "a.mp4")


def test_a_stale_mount_is_not_silence(tmp_path, monkeypatch):
    def failing(_clock):
        raise av.FFmpegError(errno.ESTALE, "failed")

    path = write_shots(tmp_path / "a.mp4", [RED], sound=tone(1))
    monkeypatch.setattr(Clock, "packets", failing)

    with pytest.raises(Unavailable):
        list(read_sound(path, 16_000))


UNDER_CAPS = """
import resource, sys
from pathlib import Path
from catalog.errors import Unavailable
from indexer.media.damage import Damage
from indexer.media.frames import read_frames

used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
for spare in (20, 40, 60, 90, 130, 200, 2000):
    resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), resource.RLIM_INFINITY))
    try:
        damage = Damage()
        frames = read_frames(Path(sys.argv[1]), damage=damage, threads=int(sys.argv[2]))
        print(sum(1 for _ in frames), damage.describe())
    except (Unavailable, MemoryError):
        print("try again")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_under_a_memory_cap_a_file_is_read_whole_or_tried_again(tmp_path, codec):
    path = write_shots(tmp_path / "a.mp4", [RED], 0.24, size=(3840, 2160), codec=codec)
    for threads in "14":
        command = [sys.executable, "-c", UNDER_CAPS, path, threads]
        outcomes = subprocess.check_output(command, text=True).splitlines()
        assert set(outcomes) == {"try again", "6 None"}
