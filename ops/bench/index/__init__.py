"""Times the descent beside the linear scan and other engines."""
