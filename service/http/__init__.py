"""The HTTP adapter: the API as JSON, and media."""
