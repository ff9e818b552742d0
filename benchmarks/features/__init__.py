"""`python -m benchmarks features`: every feature, timed through each interface that offers it."""
