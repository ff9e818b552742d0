"""A whole library as one file."""
