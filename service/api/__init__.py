"""The adapters for clients: gRPC and HTTP. Only these know protobuf."""
