"""The commands of `python -m benchmarks`, each of which prints tables or JSON."""
