"""The parts of `python -m benchmarks mine` that concern shots, keyframes and the picture pass."""
