"""Checks of the set-up and of the library. None of them repairs or migrates anything."""
