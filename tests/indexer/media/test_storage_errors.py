import errno

import av
import pytest

from catalog.errors import InvalidInput, Unavailable
from indexer.media.container import open_container


@pytest.mark.parametrize(("code", "told"), [(errno.ESTALE, Unavailable), (errno.EIO, InvalidInput)])
def test_a_stale_mount_is_not_a_bad_file(tmp_path, monkeypatch, code, told):
    def failing(*_arguments, **_options):
        raise av.FFmpegError(code, "failed")

    (tmp_path / "a.mp4").write_bytes(b"content")
    monkeypatch.setattr(av, "open", failing)

    with pytest.raises(told):
        open_container(tmp_path / "a.mp4")
