"""A clip, a search or a basket in, a file out."""
