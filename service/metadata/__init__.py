"""Titles, collections, channels and air times."""
