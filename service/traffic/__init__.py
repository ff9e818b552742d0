"""What keeps a server responsive and observable: lanes, rates, readiness and metrics."""
