import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features

from catalog.vocabulary import Space
from tests.support.trees import sample

# numba chooses its processor once in a process.
PROGRAM = """
import os, numba, numpy as np
from retrieval.descent.lanes import filled, lane_numbers
from retrieval.descent.memory import load, store, store_chosen
from retrieval.descent.products import QUERY_LEVELS, dot_bytes, dot_nibbles, settled

@numba.njit
def run(unsigned, nibbles, signed, products, chosen):
    store(products, 0, dot_bytes(filled(7), load(unsigned, 0), load(signed, 0)))
    sums = filled(0)
    for _ in range(17):
        sums = dot_nibbles(sums, load(nibbles, 0), load(signed, 0))
    store(products, 16, settled(sums) + 7)
    for bits in range(len(chosen)):
        store_chosen(chosen, 16 * bits, bits, lane_numbers())

random = np.random.default_rng(0)
unsigned = random.integers(0, 256, 64, np.uint8)
signed = random.integers(-QUERY_LEVELS, QUERY_LEVELS, 64, np.int8)
unsigned[:8], signed[:4], signed[4:8] = 255, -QUERY_LEVELS, QUERY_LEVELS
products, chosen = np.zeros((2, 16), np.int32), np.zeros((2**16, 16), np.int32)
run(unsigned, unsigned >> 4, signed, products, chosen)

factors = np.array([unsigned, unsigned >> 4], int) * [[1], [17]]
assert (products == 7 + (factors * signed).reshape(2, 16, 4).sum(axis=2)).all()
is_chosen = np.arange(2**16)[:, None] >> np.arange(16) & 1
written = np.arange(16) < is_chosen.sum(axis=1, keepdims=True)
assert (chosen[written] == is_chosen.nonzero()[1]).all()

if "NUMBA_CPU_NAME" in os.environ:
    [assembly] = run.inspect_asm().values()
    assert not any(sign in assembly for sign in ("%zmm", "%k1", "vpdpbusd", "vpcompress"))
"""

SEARCHES = """
import sys, numpy as np
from pathlib import Path
from indexer.tree.tree import Tree
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import search

for folder in sorted(Path(sys.argv[1]).iterdir()):
    tree = Tree.load(folder)
    for query in np.load(folder / "queries.npy"):
        found = search(filter_tree(tree, np.arange(len(tree)) % 3 > 0), query, 10)
        print(found.rows.tolist(), found.scores.tolist(), *found[2:])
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


def test_a_saved_tree_gives_the_same_answers_on_the_plainest_processor(tmp_path):
    for space in Space:
        sample(space).tree.save(tmp_path / space)
        np.save(tmp_path / space / "queries.npy", sample(space).queries[:20])
    own, plainest = (
        subprocess.check_output([sys.executable, "-c", SEARCHES, tmp_path], env=os.environ | cpu)
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert own == plainest
    assert len(own.splitlines()) == 60
