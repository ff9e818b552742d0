"""The parts of `shotbase bench mine` that concern shots, keyframes and the picture pass."""
