"""Searches beyond one vector. Each is a `Query`, so that one can be built on another."""
