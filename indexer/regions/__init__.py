"""Pictures within the picture: insets, split screens, and monitors or projections in the room.

The thresholds were chosen on the tuning half of `python -m benchmarks mine DATA --only insets`
(docs/benchmarks/insets.md). A level is one of the 256 steps of a pixel's value.
"""
