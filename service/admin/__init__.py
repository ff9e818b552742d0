"""What administrators do about access: the policy, accounts, reviews and the audit log."""
