"""Playlists and share links."""
