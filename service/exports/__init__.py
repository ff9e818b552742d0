"""An export request in, a file out."""
