"""`shotbase bench features`: every feature, timed through each interface that offers it."""
