"""The handlers of `shotbase.v1`: one module per service, one function per call."""
