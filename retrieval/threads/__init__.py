"""The threads that one user sees."""
