"""The detectors of cuts and gradual transitions. `boundaries.py` runs them all.

Each detector's thresholds stand at the top of its file. They were chosen on the tuning montages and
the labelled clips of `python -m benchmarks mine DATA --only boundaries` (docs/benchmarks/shots.md).
A level is one of the 256 steps of a pixel's value.
"""
