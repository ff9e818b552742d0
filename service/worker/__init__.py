"""The adapter for the job queue: it turns a job into a use case's arguments."""
