import json

import pytest
from typer.testing import CliRunner

from benchmarks.cli.server import app
from benchmarks.features.feature import Feature
from benchmarks.features.report import markdown
from benchmarks.workers.clips import write_clip
from catalog.errors import Refused


def bench_features(*arguments):
    return CliRunner().invoke(app, ["features", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.usefixtures("encoder")
def test_features_find_things_in_the_generated_archive_and_are_timed(tmp_path):
    write_clip(tmp_path / "clip.mp4", seed=0, shots=2)
    only = [f"--only={part}" for part in ("grpc", "http", "text by", "of a rare", "page two")]
    only.append("--only=limit: 4 steps")
    run = bench_features(tmp_path, "--shots=200", "--seconds=0", "--json", *only)
    [report] = json.loads(run.stdout)["libraries"]
    assert (report["videos"], report["shots"], len(report["rows"])) == (5, 202, 8)
    for row in report["rows"]:
        assert {"first_ms", "later_ms"} <= row.keys(), row
        assert row["interface"] == "http" or "limit" in row["feature"] or row["items"] > 0, row


def test_a_folder_that_the_benchmark_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    with pytest.raises(Refused, match="not made by this benchmark"):
        bench_features(tmp_path, "--library", tmp_path, "--only=grpc")
    assert [path.name for path in tmp_path.iterdir()] == ["postgres"]


def test_the_report_sets_libraries_side_by_side_and_tells_problems():
    def library(shots, **figures):
        row = {"feature": "browse", "interface": "grpc", "first_ms": 900.0, "peak_mib": 1200}
        return {"shots": shots, "videos": 2, "rows": [row | figures]}

    libraries = [library(100, later_ms=1.25), library(1000, problem="over 60 s")]
    lines = markdown(libraries, [Feature("browse")]).splitlines()

    assert lines[:3:2] == ["| Feature | 100: gRPC | 1,000: gRPC |", "| Browse | 1.2 | over 60 s |"]
    assert "| 100 | 2 | 1,200 MiB | browse | browse 0.9 s |" in lines
