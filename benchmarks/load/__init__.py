"""A server under a mixed load, and commands on a growing library."""
