"""The PostgreSQL schema, the only source of truth."""
