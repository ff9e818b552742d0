"""What administrators teach the library: pins, the hierarchy, detectors."""
