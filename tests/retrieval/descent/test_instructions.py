import os
import subprocess
import sys

import pytest
from llvmlite.binding import get_host_cpu_features

# numba chooses its processor once in a process.
PROGRAM = """
import numba, numpy as np
from retrieval.descent.lanes import filled, lane_numbers
from retrieval.descent.memory import load, store, store_chosen
from retrieval.descent.products import dot_bytes, dot_nibbles

@numba.njit
def run(unsigned, nibbles, signed, products, chosen):
    store(products, 0, dot_bytes(filled(7), load(unsigned, 0), load(signed, 0)))
    store(products, 16, dot_nibbles(filled(7), load(nibbles, 0), load(signed, 0)))
    for bits in range(len(chosen)):
        store_chosen(chosen, 16 * bits, bits, lane_numbers())

random = np.random.default_rng(0)
unsigned, signed = random.integers(0, 256, 64, np.uint8), random.integers(-128, 128, 64, np.int8)
unsigned[:4], signed[:4] = 255, -128
products, chosen = np.zeros((2, 16), np.int32), np.zeros((2**16, 16), np.int32)
run(unsigned, unsigned >> 4, signed, products, chosen)

factors = np.array([unsigned, unsigned >> 4], int)
assert (products == 7 + (factors * signed).reshape(2, 16, 4).sum(axis=2)).all()
is_chosen = np.arange(2**16)[:, None] >> np.arange(16) & 1
written = np.arange(16) < is_chosen.sum(axis=1, keepdims=True)
assert (chosen[written] == is_chosen.nonzero()[1]).all()
"""


@pytest.mark.parametrize(
    "processor",
    [
        pytest.param({}, id="own"),
        pytest.param({"NUMBA_CPU_NAME": "generic"}, id="generic"),
        pytest.param(
            {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"},
            id="avx2",
            marks=pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="no AVX2"),
        ),
    ],
)
def test_instructions_give_the_same_on_any_processor(processor):
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | processor, check=True)
