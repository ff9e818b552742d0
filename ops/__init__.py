"""Command line, process wiring, embedded PostgreSQL and benchmarks."""
