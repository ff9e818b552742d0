"""A search in, a page of hits out."""
