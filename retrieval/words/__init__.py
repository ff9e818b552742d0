"""Which words a user may read, and where a text stands among them."""
