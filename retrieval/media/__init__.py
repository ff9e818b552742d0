"""Pictures and sound for a user: made from permitted spans of a source, and from nothing else."""
