"""Serving threads, and their settings."""
