"""Benchmarks that anyone can rerun with `shotbase bench`."""
