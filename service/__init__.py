"""Use cases, and their gRPC and HTTP adapters."""
