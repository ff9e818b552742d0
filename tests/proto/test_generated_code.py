import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def generated(folder):
    return {path.name: path.read_text() for path in folder.glob("shotbase/v1/*_pb2*.py*")}


def test_the_committed_code_is_what_the_proto_files_generate(tmp_path):
    subprocess.run(["make", "--silent", "proto", f"PROTO_OUT={tmp_path}"], cwd=ROOT, check=True)

    assert generated(tmp_path) == generated(ROOT / "proto") != {}
