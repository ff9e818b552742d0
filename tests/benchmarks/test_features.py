import json

import pytest
from typer.testing import CliRunner

from benchmarks.cli.server import app
from benchmarks.workers.clips import write_clip
from catalog.errors import Refused


def bench_features(*arguments):
    return CliRunner().invoke(app, ["features", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.usefixtures("encoder")
def test_features_find_things_in_the_generated_archive_and_are_timed(tmp_path):
    write_clip(tmp_path / "clip.mp4", seed=0, shots=2)
    only = [f"--only={part}" for part in ("grpc", "http", "text by", "rare word", "page two")]
    run = bench_features(tmp_path, "--shots=200", "--seconds=0", "--json", *only)
    report = json.loads(run.stdout)
    assert (report["videos"], report["shots"], len(report["rows"])) == (5, 202, 6)
    for row in report["rows"]:
        assert {"first_ms", "later_ms"} <= row.keys(), row
        assert row["interface"] == "http" or row["items"] > 0, row


def test_a_folder_that_the_benchmark_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    with pytest.raises(Refused, match="not made by this benchmark"):
        bench_features(tmp_path, "--library", tmp_path, "--only=grpc")
    assert [path.name for path in tmp_path.iterdir()] == ["postgres"]
