import pytest

from benchmarks.mining.boundaries import blend_coverage, count_errors
from benchmarks.mining.montage import Boundary, montage
from indexer.media.frames import read_frames
from tests.support.videos import BLUE, RED, write_shots

TRUTH = [Boundary("cut", 10, 10), Boundary("dissolve", 40, 50)]


@pytest.mark.parametrize(
    ("detected", "errors"),
    [([11, 36], (0, 0)), ([12, 54], (1, 1)), ([10, 42, 48], (0, 1)), ([55], (2, 1))],
)
def test_each_detection_answers_one_boundary_within_its_tolerance(detected, errors):
    assert count_errors(TRUTH, detected) == errors


def test_coverage_counts_blended_frames():
    assert blend_coverage(TRUTH, [Boundary("", 5, 12), Boundary("", 43, 60)]) == (7, 10)


def test_montage_changes_clip_exactly_where_its_truth_says(tmp_path):
    clips = [write_shots(tmp_path / f"{n}.mp4", [colour]) for n, colour in enumerate([RED, BLUE])]
    video, truth = montage(clips, tmp_path, seed=1, shots=9, size=(64, 36))
    colours = [frame.picture()[2, 2].tolist() for frame in read_frames(video)]
    assert len({boundary.kind for boundary in truth}) > 2
    for number, boundary in enumerate(truth):
        old, new = (RED, BLUE) if number % 2 else (BLUE, RED)
        assert colours[boundary.start - 1] == pytest.approx(old, abs=12)
        assert colours[boundary.first_frame] == pytest.approx(new, abs=12)
