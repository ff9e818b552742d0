"""Video in, index out."""
