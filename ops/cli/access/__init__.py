"""The commands for rules, roles, users, tokens and the audit log."""
