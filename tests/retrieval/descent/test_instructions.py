import os
import subprocess
import sys

import pytest

# numba chooses its processor once in a process.
PROGRAM = """
import numba, numpy as np
from retrieval.descent.instructions import compress, dot_bytes, filled, lane_numbers
from retrieval.descent.memory import load, store

@numba.njit
def run(unsigned, signed, out):
    store(out, 0, dot_bytes(filled(7), load(unsigned, 0), load(signed, 0)))
    store(out, 16, compress(lane_numbers() > 12, lane_numbers()))

random, out = np.random.default_rng(0), np.zeros(32, np.int32)
unsigned, signed = random.integers(0, 256, 64), random.integers(-128, 128, 64)
unsigned[:4], signed[:4] = 255, -128
run(unsigned.astype(np.uint8), signed.astype(np.int8), out)
assert out[:19].tolist() == [*(7 + (unsigned * signed).reshape(16, 4).sum(axis=1)), 13, 14, 15], out
"""


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["own", "generic"])
def test_instructions_give_the_same_on_any_processor(processor):
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | processor, check=True)
