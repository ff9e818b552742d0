"""Real worker, server and database processes: how they scale, and what survives their death."""
