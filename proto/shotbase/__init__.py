"""The Shotbase client. All other messages are in `shotbase.v1`."""

from shotbase.client import Client
from shotbase.v1.search_pb2 import SearchRequest
from shotbase.v1.types_pb2 import Shot, Video

__all__ = ["Client", "SearchRequest", "Shot", "Video"]
