"""Running the library: the policy, accounts, reviews, the audit log and jobs."""
