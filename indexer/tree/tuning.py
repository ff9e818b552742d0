"""The tuned constants of building a tree. The descent's are in `retrieval.descent.tuning`.

Most were chosen on SigLIP embeddings of CIFAR-10 (docs/benchmarks/index.md). Figures in brackets
are for 40,500 of those in ten scene nodes, with one constant changed. As they stand, a search there
compares 30 centres, 392 cells, 6,300 coarse codes, 255 fine codes and 29 vectors, on average.
"""

FEWEST_BRANCHED = 2000  # fewer shots are scanned in some tens of microseconds, and need no branches

# Projection
PROJECTION_SAMPLE = 10_000  # shots
HEAD_VARIANCE = 0.72  # (0.85: 5,696 coarse codes of twice the length, and 26 vectors)
TEXTURE_STRETCH = 1.5  # makes squared distance weigh texture against colour about as Eq. 1 does

# Centres. A cell holds the square root of its scene node's shots, within `CELL_SIZES`: the few
# shots of a small node lie far apart, and only small cells can be tight. Cells of up to 100 took a
# tenth off a search of a million shots.
CELL_SIZES = 12, 100  # (at most 24: 833 cells and 4,589 codes; always 200: 200 and 7,822)
CHILDREN = 24  # of an inner centre, on average (12: 50 centres, 338 cells; 48: 10 and 640)
FEWEST_CELLS = 2 * CHILDREN  # a node with fewer hands them to its parent, which groups them better
FEWEST_INNER = 256  # and likewise for inner centres
KMEANS_ROUNDS = 8  # (2: 7,498 codes; 16: 6,283)

# Codes
UNCLIPPED = 0.997  # the share of values that a fine code's range covers (0.9: 39 vectors; 1: 30)

# A shot's nearness to its neighbours falls with half its squared distance from the centre. A query
# that is like the shots shares some of that offset, and wins back this much of the squared radius.
RADIUS_WEIGHT = 0.25

# Calibration aims at a recall of 0.97, so as to hold 0.95. It gave 0.971 on 40,000 real vectors,
# and 0.969 on a million generated ones.
NEIGHBOURS = 10
CALIBRATION_QUERIES = 384
SLACK_RECALL = 0.988
# For each margin: the share of true neighbours that it has to pass, and its least value. A library
# of near-copies finds its own shots too easily to speak for queries from outside.
MARGIN_TARGETS = {
    "inner": (0.997, 2.0),
    "cell": (0.984, 1.5),
    "far_inner": (0.997, 4.0),
    "far_cell": (0.984, 3.8),
    "coarse": (0.996, 2.3),
    "fine": (0.997, 2.7),
}
