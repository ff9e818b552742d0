import os
import shutil
import subprocess
import sys

import pytest

# numba chooses its processor once in a process.
PROGRAM = """
import sys
from pathlib import Path

import constants
from indexer import compiling

compiling._BESIDE_THE_CODE = Path(sys.argv[1])
FEATURES, NUMBER = len(compiling.processor_features()), constants.NUMBER

def kernel():
    return FEATURES, NUMBER

compiled = compiling.compile_cached(kernel, [constants])
print(*compiled(), len(compiled.stats.cache_hits))
"""


@pytest.fixture
def run(tmp_path):
    """As an account that can write nowhere but in the folders given, and for temporary files.

    Gives the processor's features and a constant, as compiled, and whether the cache had them.
    """
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "constants.py").write_text("NUMBER = 1")
    (tmp_path / "temporary").mkdir()
    (tmp_path / "__pycache__").touch()
    closed = tmp_path / "program.py" / "below a file"  # which stops even root

    def run(**variables):
        nowhere = dict.fromkeys(
            ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "SHOTBASE_DATA"], closed
        )
        variables = os.environ | nowhere | {"TMPDIR": tmp_path / "temporary"} | variables
        command = [sys.executable, tmp_path / "program.py", closed]
        return [int(word) for word in subprocess.check_output(command, env=variables).split()]

    return run


def test_with_nowhere_to_write_a_kernel_runs_and_leaves_nothing(run, tmp_path):
    assert run()[1:] == [1, 0]
    assert not list((tmp_path / "temporary").iterdir())


def test_the_data_folder_keeps_a_kernel_until_what_it_uses_changes(run, tmp_path):
    assert [run(SHOTBASE_DATA=tmp_path)[1:] for _ in range(2)] == [[1, 0], [1, 1]]
    (tmp_path / "constants.py").write_text("NUMBER = 2")
    assert run(SHOTBASE_DATA=tmp_path)[1:] == [2, 0]


def test_machines_that_fill_one_cache_at_once_keep_their_own_code(run, tmp_path):
    """Each saw an empty cache. The lesser machine wrote its list last, and the other its code."""
    own, shared = tmp_path / "own", tmp_path / "shared"
    assert run(NUMBA_CACHE_DIR=own)[0] > 0
    assert run(NUMBA_CACHE_DIR=shared, NUMBA_CPU_NAME="generic") == [0, 1, 0]
    shutil.copytree(own, shared, ignore=shutil.ignore_patterns("*.nbi"), dirs_exist_ok=True)

    assert run(NUMBA_CACHE_DIR=shared, NUMBA_CPU_NAME="generic") == [0, 1, 1]
