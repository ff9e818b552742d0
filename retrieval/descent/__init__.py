"""The one descent through a tree, and the exact scan beside it."""
