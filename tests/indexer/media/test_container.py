import os

import av
import pytest
from PIL import Image

from catalog.errors import InvalidInput
from indexer.media import container
from indexer.media.frames import probe
from tests.support.videos import RED, encode_sound, scenery, tone, write_shots


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile private.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nprivate.ts\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("suffix", [".mp4", ".m3u8"])
def test_playlist_does_not_open_its_neighbour(tmp_path, script, suffix):
    write_shots(tmp_path / "private.ts", [RED])
    playlist = tmp_path / f"innocent{suffix}"
    playlist.write_text(script)
    with pytest.raises(InvalidInput, match="playlist"):
        probe(playlist)


@pytest.mark.parametrize("suffix", ["jpg", "png", "gif", "webp", "avif"])
def test_still_picture_is_refused(tmp_path, suffix):
    Image.fromarray(scenery(1)).save(tmp_path / f"photo.{suffix}")
    with pytest.raises(InvalidInput, match="still picture"):
        probe(tmp_path / f"photo.{suffix}")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"minutes of the meeting\n" * 99, "not a video")]
)
def test_other_files_are_refused_by_name(tmp_path, content, cause):
    (tmp_path / "notes.mp4").write_bytes(content)
    with pytest.raises(InvalidInput, match=rf"notes\.mp4: .*{cause}"):
        probe(tmp_path / "notes.mp4")


def test_sound_alone_is_refused(tmp_path):
    with av.open(tmp_path / "talk.m4a", "w") as file:
        file.mux(encode_sound(file.add_stream("aac", rate=16_000, layout="mono"), tone(1)))
    with pytest.raises(InvalidInput, match="only sound"):
        probe(tmp_path / "talk.m4a")


def test_mp4_without_its_index_names_the_cause(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [scenery(1)])
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InvalidInput, match="cut short"):
        probe(path)


def test_pipe_and_missing_file_are_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(InvalidInput, match="not a regular file"):
        probe(tmp_path / "pipe.mp4")
    with pytest.raises(InvalidInput, match="no such file"):
        probe(tmp_path / "absent.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_frames_past_the_pixel_limit_are_refused(tmp_path, monkeypatch, suffix):
    path = write_shots(tmp_path / f"a.{suffix}", [RED])
    monkeypatch.setattr(container, "MAX_PIXELS", 10_000)
    with pytest.raises(InvalidInput, match="10,000 pixels"):
        probe(path)


@pytest.mark.parametrize("name", ["opération d'œil 1.mp4", "pipe:0.mp4", "take%03d?.mp4"])
def test_any_name_is_just_a_name(tmp_path, name):
    assert probe(write_shots(tmp_path / name, [RED])).width == 160


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cover_art.mp3", "cover art"), ("audio_only.mp4", "only sound"), ("exif6.jpg", "still")],
)
def test_real_files_without_video(real_data, name, cause):
    with pytest.raises(InvalidInput, match=cause):
        probe(real_data / "formats" / name)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = write_shots(tmp_path / "a.avi", [RED], codec="mpeg4")
    content = path.read_bytes()
    assert b"Lavf" in content  # the muxer's name, in a tag
    path.write_bytes(content.replace(b"Lavf", "Café".encode("latin-1")))
    with container.open_container(path) as opened:
        assert opened.metadata["software"].startswith("Caf\udce9")
