"""Thumbnails and playback for a caller."""
