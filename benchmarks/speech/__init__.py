"""Word errors, glossaries, and what all of mining costs."""
