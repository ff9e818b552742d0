"""The HTTP port: the API as JSON, media, and the web page."""
