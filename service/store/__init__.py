"""Reading and writing what was mined, in PostgreSQL."""
