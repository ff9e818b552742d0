"""A gRPC channel that adds the client's credentials to every call, and retries reads."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import grpc

MAX_REQUEST_BYTES = 32 << 20  # the server's limit
PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)

READS = {  # by service
    "Admin": ("GetPolicy", "Explain", "ListReviewQueue", "ListUsers", "ListTokens", "ListAudit"),
    "Auth": ("WhoAmI",),
    "Collections": ("ListCollections",),
    "Curation": ("GetHierarchy", "GetRefiling", "ListPins"),
    "Improvements": ("ListImprovements",),
    "Jobs": ("GetJob", "ListJobs", "ListAbsentVideos"),
    "Library": ("",),  # all of its methods
    "Masks": ("ListBoxes",),
    "Review": ("ListReviewItems",),
    "Links": ("GetLinkOptions", "ListLinks"),
    "Playlists": ("GetPlaylist", "ListPlaylists"),
    "Speech": ("GetGlossary", "GetLanguage"),
    "Threads": ("GetNeighbourhood", "GetThread"),
    "Viewings": ("",),
    "Words": ("GetCaptions", "GetChapters", "GetTranscript"),
}
_EXPORT = {"service": "shotbase.v1.Library", "method": "Export"}  # a read of any length
_SEARCH_STREAM = {"service": "shotbase.v1.Library", "method": "SearchStream"}
_RETRY_POLICY = {  # about three seconds of pauses in all
    "maxAttempts": 5,
    "initialBackoff": "0.2s",
    "maxBackoff": "2s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": [code.name for code in PASSING],
}
_OPTIONS = {
    "grpc.max_receive_message_length": -1,
    # A connection of its own, so that a program's clients spread over the server's processes.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_send_message_length": MAX_REQUEST_BYTES,
    # A request that outgrows this buffer, of 256 KiB by default, is not tried again.
    "grpc.per_rpc_retry_buffer_size": MAX_REQUEST_BYTES + (1 << 20),
    # gRPC's own pause grows to two minutes, during which a restarted server would seem down.
    "grpc.max_reconnect_backoff_ms": 1000,
    # Ends a call whose server has vanished. Servers hang up on pings under five minutes apart.
    "grpc.keepalive_time_ms": 6 * 60 * 1000,
}


class Channel:
    """As much of `grpc.Channel` as stubs use. An interceptor would slow every call."""

    def __init__(
        self, address: str, tls: bool | str | Path | None, timeout: float | None, retry: bool
    ) -> None:
        if address.startswith(("http://", "https://")):
            raise ValueError(f"give the gRPC host and port, as in localhost:50051, not {address}")
        self.metadata: dict[str, str] = {}
        local = is_local(address)
        options = [
            *_OPTIONS.items(),
            ("grpc.enable_http_proxy", int(not local)),
            ("grpc.service_config", _service_config(timeout, retry)),
        ]
        if tls or (tls is not False and not local):  # an empty path may be an unset variable
            trusted = Path(tls).read_bytes() if tls and tls is not True else None
            credentials = grpc.ssl_channel_credentials(trusted)
            self._channel = grpc.secure_channel(address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(address, options)

    def close(self) -> None:
        self._channel.close()

    def unary_unary(self, method: str, **codecs: Any) -> "_Method":
        return _Method(self._channel.unary_unary(method, **codecs), self.metadata)

    def unary_stream(self, method: str, **codecs: Any) -> "_Method":
        return _Method(self._channel.unary_stream(method, **codecs), self.metadata)

    def stream_unary(self, method: str, **codecs: Any) -> "_Method":
        return _Method(self._channel.stream_unary(method, **codecs), self.metadata)

    def stream_stream(self, method: str, **codecs: Any) -> "_Method":
        return _Method(self._channel.stream_stream(method, **codecs), self.metadata)


@dataclass(frozen=True, slots=True, repr=False)
class _Method:
    _call: Callable[..., Any]
    _metadata: Mapping[str, str]

    def __call__(
        self, request: object, timeout: float | None = None, metadata: Any = None, **options: Any
    ) -> Any:
        return self._call(request, timeout, (*self._metadata.items(), *(metadata or ())), **options)

    def __getattr__(self, way: str) -> "_Method":
        """The other ways to make the call: `future` and `with_call`."""
        return _Method(getattr(self._call, way), self._metadata)


def is_local(address: str) -> bool:
    host = address.rsplit(":", 1)[0].strip("[]")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or address.startswith("unix:")


def _service_config(timeout: float | None, retry: bool) -> str:
    retrying = {"retryPolicy": _RETRY_POLICY} if retry else {}
    deadline = {} if timeout is None else {"timeout": f"{timeout:f}s"}
    reads = [
        {"service": f"shotbase.v1.{service}", "method": method}
        for service, methods in READS.items()
        for method in methods
    ]
    methods = [{"name": reads, **retrying, **deadline}, {"name": [_EXPORT], **retrying}]
    return json.dumps({"methodConfig": [*methods, {"name": [_SEARCH_STREAM]}]})
