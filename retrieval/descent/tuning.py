"""The tuned constants of the descent. Those of building a tree are in `indexer.tree.tuning`.

They were chosen on SigLIP embeddings of CIFAR-10, and on vectors generated from those
(docs/benchmarks/index.md).
"""

# A scan costs no more than a descent if so few shots are permitted, in all or for each hit.
FEW_SHOTS = 200
FEW_SHOTS_PER_HIT = 4

# Margins are calibrated with pictures. Texts lie far from all pictures, and their neighbours are
# less like the rest of their cells, so their margins are this many times as wide. It gives 200
# texts a recall of 0.973 among 40,000 real vectors, and 0.950 among a million generated ones.
FAR_WIDTH = 1.45
NEAR_MEAN_SHARE = 0.7  # a query that holds more of the library's mean counts as a picture
SHORT_MEAN = 0.02  # a mean whose squared length is no more than this says little about a query

# Margins fit the library as a whole, and one narrow concept can vary more along some axes: recall
# within one was 0.87 to 0.96 at a million shots. So the margins widen by this much each time that
# the clusters' permitted centres are ten times fewer.
WIDENING = 0.2
MOST_WIDENING = 0.4

BATCH_DEPTH = 0.5  # in standard deviations of the scores in a typical cell
BATCH_GROWTH = 1.1  # limits the number of batches, however far the descent has to go

# How far ahead of their use things are fetched from memory. At a million shots, where the descent
# waits for memory, fetching so far ahead took a fifth off a search.
CENTRES_AHEAD = 4
CODE_BLOCKS_AHEAD = 40
FINE_CODES_AHEAD = 96
VECTORS_AHEAD = 48

BISECTIONS = 10  # to find the k-th best score
FEW_TO_SORT = 128  # so many are sorted fastest by comparing all pairs
