import errno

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
