"""The Shotbase client."""

from shotbase.client import Client

__all__ = ["Client"]
