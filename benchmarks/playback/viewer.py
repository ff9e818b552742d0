"""A client that fetches HLS as a player does, but decodes nothing."""

import re
from http import HTTPStatus
from http.client import HTTPConnection, HTTPResponse
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

_buffer = bytearray(1 << 20)  # shared, since what it receives is thrown away


class Listed(NamedTuple):
    address: str
    seconds: float


class Viewer:
    def __init__(self, url: str, token: str = "") -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._headers = {"authorization": f"Bearer {token}"}
        self.bytes = 0

    def close(self) -> None:
        self._connection.close()

    def segments(self, playlist: str) -> list[Listed]:
        found = re.findall(r"#EXTINF:([\d.]+),\n(.+)", self.read(playlist).decode())
        return [Listed(urljoin(playlist, address), float(seconds)) for seconds, address in found]

    def read(self, address: str) -> bytes:
        return self._get(address).read()

    def fetch(self, address: str) -> None:
        response = self._get(address)
        while count := response.readinto(_buffer):
            self.bytes += count

    def _get(self, address: str) -> HTTPResponse:
        try:
            response = self._ask(address)
        except ConnectionError:  # a server may close a connection that was idle
            self._connection.close()
            response = self._ask(address)
        if response.status != HTTPStatus.OK:
            raise ConnectionRefusedError(f"{response.status}: {response.read().decode().strip()}")
        return response

    def _ask(self, address: str) -> HTTPResponse:
        self._connection.request("GET", address, headers=self._headers)
        return self._connection.getresponse()


def playlist_of(video: str) -> str:
    return f"/media/videos/{video}/playlist.m3u8"
