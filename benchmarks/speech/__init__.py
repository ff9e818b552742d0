"""Errors in words and their times, glossaries, and what all of mining costs."""
