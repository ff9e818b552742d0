"""Command line, process wiring, embedded PostgreSQL and the timing of searches."""
