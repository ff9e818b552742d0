"""Playback and export: their cost, how soon they start, and how many viewers a machine holds."""
