import pytest

from indexer.media import thinning
from indexer.media.frames import read_frames
from indexer.quick_shots import read_camera_shots
from tests.support.videos import pan, write_video

# Frame types that ignore the content put cuts in the middle of runs of B-frames.
RIGID = {"x264-params": "bframes=3:b-adapt=0:scenecut=0:keyint=24"}


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_thinning_accounts_for_every_frame_and_changes_no_other(tmp_path, suffix):
    path, skipped = write_video(tmp_path / f"a.{suffix}", pan(1, 60), options=RIGID), []
    whole = {frame.time: frame.picture().tobytes() for frame in read_frames(path)}
    kept = {frame.time: frame.picture().tobytes() for frame in read_frames(path, skipped=skipped)}
    assert len(skipped) > 10
    assert sorted([*kept, *skipped]) == list(whole)
    assert kept.items() <= whole.items()


@pytest.mark.parametrize("cut", range(25, 29))
def test_cut_stays_exact_even_when_packet_sizes_give_no_warning(tmp_path, monkeypatch, cut):
    monkeypatch.setattr(thinning, "_SURGE", 1e9)
    frames = pan(1, cut) + pan(2, 30) + pan(5, 30)
    shots, _ = read_camera_shots(write_video(tmp_path / "a.mp4", frames, options=RIGID), thin=True)
    assert [shot.first_frame for shot in shots] == [0, cut, cut + 30]
    assert [shot.end for shot in shots] == pytest.approx([cut / 25, cut / 25 + 1.2, cut / 25 + 2.4])
    assert [shot.start for shot in shots[1:]] == [shot.end for shot in shots[:-1]]
