"""A gRPC channel that adds the client's credentials to every call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc

_OPTIONS = [("grpc.max_receive_message_length", -1)]


class Channel:
    """As much of `grpc.Channel` as stubs use. An interceptor would slow every call."""

    def __init__(self, address: str, tls: bool | str | Path) -> None:
        self.metadata: dict[str, str] = {}
        if tls:
            trusted = None if tls is True else Path(tls).read_bytes()
            credentials = grpc.ssl_channel_credentials(trusted)
            self._channel = grpc.secure_channel(address, credentials, _OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _OPTIONS)

    def close(self) -> None:
        self._channel.close()

    def unary_unary(self, method: str, **codecs: Any) -> Callable[..., Any]:
        return self._with_metadata(self._channel.unary_unary(method, **codecs))

    def unary_stream(self, method: str, **codecs: Any) -> Callable[..., Any]:
        return self._with_metadata(self._channel.unary_stream(method, **codecs))

    def stream_unary(self, method: str, **codecs: Any) -> Callable[..., Any]:
        return self._with_metadata(self._channel.stream_unary(method, **codecs))

    def _with_metadata(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def send(request: object, metadata: Any = (), **options: Any) -> Any:
            return call(request, metadata=(*self.metadata.items(), *metadata), **options)

        return send
