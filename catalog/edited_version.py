"""The `version` line of a file that is read from the library, edited and applied again."""

import re

from catalog.errors import InvalidInput


def version_line(version: int) -> str:
    return f"version: {version}  # applying this file fails if the library has a later one"


def parse_version(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise InvalidInput(f'"{text[:200]}" is not a version that Shotbase printed')
    return int(text)
