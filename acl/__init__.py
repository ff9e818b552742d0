"""Users, roles and rules in, a View out."""
