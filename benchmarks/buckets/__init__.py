"""A real S3 server on loopback, a line to it that can fail, and what a bucket costs."""
