"""The Shotbase client."""
