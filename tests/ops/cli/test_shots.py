import json
import subprocess
import sys

from tests.support.videos import RED, pan, scenery, write_shots, write_video

HEAVY = "{'grpc', 'numba', 'onnxruntime', 'scipy', 'sklearn', 'sqlalchemy'}"
PROGRAM = f"""
import atexit, sys
from ops.cli.main import main
atexit.register(lambda: print(*{HEAVY} & sys.modules.keys(), end="", file=sys.stderr))
main()
"""


def shots(*arguments):
    """Standard error also names any heavy package that the command imported."""
    command = [sys.executable, "-c", PROGRAM, "shots", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_prints_shots_as_json_and_imports_nothing_heavy(tmp_path):
    result = shots(write_shots(tmp_path / "é a.mp4", [scenery(1), RED], [1, 2]), "--json")
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == {
        "duration": 3,
        "damage": None,
        "shots": [
            {"first_frame": 0, "start": 0, "end": 1, "blend_start": 1},
            {"first_frame": 25, "start": 1, "end": 3, "blend_start": 3},
        ],
    }


def test_warns_of_a_partial_file(tmp_path):
    path = write_video(tmp_path / "a.mkv", pan(1, 100), options={"g": "10"})
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = shots(path)
    assert "first frame" in result.stdout
    assert result.stderr.startswith("warning: a.mkv is partial: cut short at 0:00:0")


def test_refuses_what_is_no_video_in_one_line(tmp_path):
    (tmp_path / "a.mp4").touch()
    result = shots(tmp_path / "a.mp4")
    assert (result.returncode, result.stderr) == (
        1,
        "error: a.mp4: not a video: the file is empty\n",
    )
