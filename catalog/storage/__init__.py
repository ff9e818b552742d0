"""Where files lie: on a disk, or in an S3 bucket. `interface.py` is the same for both."""
