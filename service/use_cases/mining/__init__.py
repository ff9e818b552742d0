"""Adding videos: from files, watched folders and uploads, and mining them again."""
