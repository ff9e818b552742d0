"""A file in, a filed video out, and the same again with another model."""
