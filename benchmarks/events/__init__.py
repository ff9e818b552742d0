"""Events, picture cues and speakers: `python -m benchmarks events`."""
