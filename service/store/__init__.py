"""Storage: PostgreSQL, files on disk, and the copy of both in memory. Only this knows SQL."""
