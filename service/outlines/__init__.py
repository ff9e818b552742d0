"""A video's structure and events, as a message and as files."""
