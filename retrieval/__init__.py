"""A query and a View in, hits or media out."""
