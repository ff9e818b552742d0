"""A function for each call, which turns its request into a use case's arguments."""
