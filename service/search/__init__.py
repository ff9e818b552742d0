"""A search request in, a page of hits out."""
