"""Describing the library: pins, the hierarchy, teaching, details and subtitles."""
